/// Asks the processor to fetch these items. A large batch does not fit the near caches, and waiting
/// for each game's memory in turn would take longer than playing it.
#[inline]
pub(crate) fn prefetch<T>(items: &[T]) {
    const LINE: usize = 64;
    const MOST_BYTES: usize = 12 * LINE;
    let start = items.as_ptr().cast::<i8>();
    for offset in (0..size_of_val(items).clamp(1, MOST_BYTES) + start.addr() % LINE).step_by(LINE) {
        let _line = start.wrapping_add(offset);
        // SAFETY: a prefetch is only a hint, valid for any address, and every x86-64 has it.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            std::arch::x86_64::_mm_prefetch(_line, std::arch::x86_64::_MM_HINT_T0)
        };
    }
}
