//! Asks Linux for huge pages under large allocations. The C library maps every block above 32 MB
//! afresh, and at ten million rows the faults of its 4 kB pages cost more than the arithmetic.

use std::alloc::{GlobalAlloc, Layout, System};

/// A hint only: it changes no contents, and a kernel may ignore it.
#[cfg(target_os = "linux")]
pub fn advise(start: *mut u8, size: usize) -> *mut u8 {
    const HUGE_PAGE: usize = 2 << 20;
    const MADV_HUGEPAGE: i32 = 14;
    unsafe extern "C" {
        fn madvise(start: *mut u8, size: usize, advice: i32) -> i32;
    }
    let skipped = start.align_offset(HUGE_PAGE);
    let whole_pages = size.saturating_sub(skipped) / HUGE_PAGE;
    if !start.is_null() && whole_pages > 0 {
        // SAFETY: the range lies within one allocation.
        unsafe { madvise(start.add(skipped), whole_pages * HUGE_PAGE, MADV_HUGEPAGE) };
    }
    start
}

#[cfg(not(target_os = "linux"))]
pub fn advise(start: *mut u8, _: usize) -> *mut u8 {
    start
}

struct Advised;

#[global_allocator]
static ALLOCATOR: Advised = Advised;

// SAFETY: every request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Advised {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        advise(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        advise(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, start: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        unsafe { System.realloc(start, layout, size) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        unsafe { System.dealloc(start, layout) }
    }
}
