//! The command's allocator. Running out of memory is a limit like any other, and not a crash.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{Write, stderr};

pub struct Exiting;

fn or_exit(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        _ = stderr().write_all(b"error[limit]: this needs more memory than the system gives\n");
        std::process::exit(3);
    }
    block
}

// SAFETY: each method hands its arguments to the system's, and its result back. None unwinds.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for Exiting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        or_exit(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        or_exit(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        or_exit(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
