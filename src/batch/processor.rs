//! What the processor at hand can do beyond its family's baseline, which is all that a wheel assumes.

/// Runs `work` compiled for the newest instructions that are there. This reaches only the code that
/// is inlined into it, which is why the path of a step is marked `#[inline(always)]`. No result
/// depends on it: Rust never fuses or reorders float operations.
#[inline(always)]
pub(crate) fn accelerated<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    {
        macro_rules! try_with {
            ($name:ident: $($feature:tt),+) => {
                $(#[target_feature(enable = $feature)])+
                fn $name<R>(work: impl FnOnce() -> R) -> R {
                    work()
                }
                if $(is_x86_feature_detected!($feature))&&+ {
                    // SAFETY: the processor has just been found to have these features.
                    return unsafe { $name(work) };
                }
            };
        }
        try_with!(avx512: "avx512vl", "avx512dq", "avx512bw", "bmi1", "bmi2", "lzcnt", "popcnt");
        try_with!(avx2: "avx2", "bmi1", "bmi2", "lzcnt", "popcnt");
    }
    work()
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
