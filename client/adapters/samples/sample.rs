// Checks an adapter that was built on demand. The plugin's flag is part of the hash in a mangled
// name, so no function here has one.
#![no_std]

#[no_mangle]
pub extern "C" fn total(count: u32, seed: u32) -> u32 {
    (0..count).fold(0, |sum, i| sum.wrapping_add(i ^ (seed / 7)))
}
