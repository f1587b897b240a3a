//! What the processor at hand can do beyond its family's baseline, which is all that a wheel assumes.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use wide::u8x16;

use crate::Result;
use crate::core::named;

named! {
    Instructions "LEPRECHAUN_INSTRUCTIONS" { Baseline "baseline", Avx2 "avx2", Avx512 "avx512" }
}

/// One more than the number of the instructions in use, or 0 before they are first asked for. They are
/// never more than the processor has.
static IN_USE: AtomicU8 = AtomicU8::new(0);

#[cold]
fn use_at_most(limit: Instructions) -> Instructions {
    let chosen = detect().min(limit);
    IN_USE.store(1 + chosen as u8, Relaxed);
    chosen
}

/// Keeps this process from using newer instructions than those named, so that one machine can test
/// every path.
pub fn limit_instructions(name: &str) -> Result<()> {
    name.parse().map(|limit| _ = use_at_most(limit))
}

/// The instructions that `accelerated` uses.
#[inline(always)]
pub fn instructions() -> Instructions {
    match IN_USE.load(Relaxed) {
        0 => use_at_most(Instructions::Avx512),
        1 => Instructions::Baseline,
        2 => Instructions::Avx2,
        _ => Instructions::Avx512,
    }
}

/// Declares `detect` and `accelerated` from one list of features, so that the two cannot disagree.
macro_rules! instruction_sets {
    ($($name:ident: $($feature:tt),+;)+) => {
        fn detect() -> Instructions {
            // Debug builds get the vector code only in unit tests, since it takes three times as long
            // to compile.
            #[cfg(all(target_arch = "x86_64", any(test, not(debug_assertions))))]
            {
                let mut newest = Instructions::Baseline;
                $(if !($(is_x86_feature_detected!($feature))&&+) {
                    return newest;
                }
                newest = Instructions::$name;)+
                newest
            }
            #[cfg(not(all(target_arch = "x86_64", any(test, not(debug_assertions)))))]
            Instructions::Baseline
        }

        /// Runs `work` compiled for the newest instructions that are there. This reaches only the code that
        /// is inlined into it, which is why the path of a step is marked `#[inline(always)]`. No result
        /// depends on it: Rust never fuses or reorders float operations.
        #[inline(always)]
        pub(crate) fn accelerated<R>(work: impl FnOnce() -> R) -> R {
            #[inline(never)]
            fn baseline<R>(work: impl FnOnce() -> R) -> R {
                work()
            }
            #[cfg(all(target_arch = "x86_64", any(test, not(debug_assertions))))]
            match instructions() {
                $(Instructions::$name => {
                    $(#[target_feature(enable = $feature)])+
                    fn with_features<R>(work: impl FnOnce() -> R) -> R {
                        work()
                    }
                    // SAFETY: `detect` has found these features.
                    return unsafe { with_features(work) };
                })+
                Instructions::Baseline => {}
            }
            baseline(work)
        }
    };
}

// The instruction sets, oldest first.
instruction_sets! {
    Avx2: "avx2", "bmi1", "bmi2", "lzcnt", "popcnt";
    Avx512: "avx512vl", "avx512dq", "avx512bw", "bmi1", "bmi2", "lzcnt", "popcnt";
}

/// The byte of `table` at each of `indices`, which are below 16. The compiler does not find the one
/// instruction that does this, and the baseline of x86-64 lacks it.
#[inline(always)]
pub(crate) fn look_up_bytes(table: u8x16, indices: u8x16) -> u8x16 {
    #[cfg(target_arch = "x86_64")]
    if IN_USE.load(Relaxed) > Instructions::Avx2 as u8 {
        use bytemuck::cast;
        // SAFETY: `detect` has found AVX2, which includes this instruction.
        return cast(unsafe { std::arch::x86_64::_mm_shuffle_epi8(cast(table), cast(indices)) });
    }
    #[cfg_attr(target_arch = "x86_64", cold, inline(never))]
    fn portably(table: u8x16, indices: u8x16) -> u8x16 {
        table.shuffle(indices)
    }
    portably(table, indices)
}

/// Asks for the cache lines that hold the first `bytes` bytes from an address, which need not be valid.
#[inline(always)]
pub(crate) fn prefetch<T>(start: *const T, bytes: usize) {
    for offset in (0..bytes).step_by(64) {
        let _address = start.cast::<i8>().wrapping_add(offset);
        // SAFETY: a prefetch is only a hint, valid for any address, and every x86-64 has it.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            std::arch::x86_64::_mm_prefetch(_address, std::arch::x86_64::_MM_HINT_T0)
        };
    }
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use super::*;

    #[test]
    fn bytes_are_looked_up_whatever_the_instructions() {
        let (table, indices) = (from_fn(|at| 200 - at as u8), from_fn(|at| (7 * at % 16) as u8));
        for limit in Instructions::ALL {
            assert_eq!(use_at_most(limit), instructions());
            let found = accelerated(|| {
                prefetch(std::ptr::null::<u8>(), 128);
                look_up_bytes(u8x16::from(table), u8x16::from(indices))
            });
            assert_eq!(found.to_array(), indices.map(|index: u8| 200 - index), "{limit}");
        }
        #[cfg(target_arch = "x86_64")]
        assert_eq!(instructions() >= Instructions::Avx2, is_x86_feature_detected!("avx2"));
    }
}
