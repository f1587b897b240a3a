//! What the processor at hand can do beyond its family's baseline, which is all that a wheel assumes.

use std::sync::OnceLock;

use crate::Result;
use crate::core::named;

named! {
    Instructions "LEPRECHAUN_INSTRUCTIONS" { Baseline "baseline", Avx2 "avx2", Avx512 "avx512" }
}

static LIMIT: OnceLock<Instructions> = OnceLock::new();

/// Keeps this process from using newer instructions than those named, so that one machine can test
/// every path.
pub fn limit_instructions(name: &str) -> Result<()> {
    name.parse().map(|limit| _ = LIMIT.set(limit))
}

/// The instructions that `accelerated` uses.
pub fn instructions() -> Instructions {
    choose(|instructions| instructions)
}

/// Runs `work` compiled for the newest instructions that are there. This reaches only the code that
/// is inlined into it, which is why the path of a step is marked `#[inline(always)]`. No result
/// depends on it: Rust never fuses or reorders float operations.
#[inline(always)]
pub(crate) fn accelerated<R>(work: impl FnOnce() -> R) -> R {
    choose(
        #[inline(always)]
        |_| work(),
    )
}

#[inline(always)]
fn choose<R>(work: impl FnOnce(Instructions) -> R) -> R {
    // Debug builds, those of the Rust tests among them, would take three times as long to compile.
    #[cfg(all(target_arch = "x86_64", not(debug_assertions)))]
    {
        let limit = *LIMIT.get().unwrap_or(&Instructions::Avx512);
        macro_rules! try_with {
            ($name:ident: $($feature:tt),+) => {{
                $(#[target_feature(enable = $feature)])+
                fn with_features<R>(work: impl FnOnce(Instructions) -> R) -> R {
                    work(Instructions::$name)
                }
                if Instructions::$name <= limit && $(is_x86_feature_detected!($feature))&&+ {
                    // SAFETY: the processor has just been found to have these features.
                    return unsafe { with_features(work) };
                }
            }};
        }
        try_with!(Avx512: "avx512vl", "avx512dq", "avx512bw", "bmi1", "bmi2", "lzcnt", "popcnt");
        try_with!(Avx2: "avx2", "bmi1", "bmi2", "lzcnt", "popcnt");
    }
    work(Instructions::Baseline)
}

/// Asks for every line that `items` may touch, up to `most` of them.
#[inline(always)]
pub(crate) fn prefetch_all<T>(items: &[T], most: usize) {
    prefetch(items, (size_of_val(items).div_ceil(64) + 1).min(most));
}

/// Asks for so many cache lines from the start of `items`. A large batch does not fit the near caches,
/// and waiting for each game's memory in turn would take longer than playing it.
#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T], lines: usize) {
    for line in 0..lines {
        let _address = items.as_ptr().cast::<i8>().wrapping_add(64 * line);
        // SAFETY: a prefetch is only a hint, valid for any address, and every x86-64 has it.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            std::arch::x86_64::_mm_prefetch(_address, std::arch::x86_64::_MM_HINT_T0)
        };
    }
}

/// Copies without reading `into`, or keeping it in a cache. `finish_copies` must follow, on the same
/// thread, before anybody touches `into`.
pub(crate) fn copy_past_caches(from: &[u8], into: &mut [u8]) {
    let head = into.as_ptr().align_offset(64).min(into.len());
    let ((start, rest), (from_start, from)) = (into.split_at_mut(head), from.split_at(head));
    let ((lines, end), (from_lines, from_end)) =
        (rest.as_chunks_mut::<64>(), from.as_chunks::<64>());
    start.copy_from_slice(from_start);
    for (line, from) in lines.iter_mut().zip(from_lines) {
        #[cfg(target_arch = "x86_64")]
        for (part, from) in line.as_chunks_mut::<16>().0.iter_mut().zip(from.as_chunks::<16>().0) {
            // SAFETY: `part` is 16 bytes of an aligned line, and every x86-64 has this instruction.
            unsafe {
                std::arch::x86_64::_mm_stream_si128(part.as_mut_ptr().cast(), bytemuck::cast(*from))
            };
        }
        #[cfg(not(target_arch = "x86_64"))]
        line.copy_from_slice(from);
    }
    end.copy_from_slice(from_end);
}

pub(crate) fn finish_copies() {
    // SAFETY: every x86-64 has this instruction.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_sfence()
    };
}
