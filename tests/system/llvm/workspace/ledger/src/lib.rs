//! Right without optimization, and wrong with it: `ledger_check` gives `settle` two mutable
//! references to one place, which the optimizer may take to be different.
use std::hint::black_box;

pub mod posting {
    #[inline(never)]
    pub fn settle(debit: &mut u32, credit: &mut u32) -> u32 {
        *debit = 3;
        *credit = 11;
        *debit
    }
}

pub mod interest {
    #[inline(never)]
    pub fn over(years: u32) -> u32 {
        (1..=years).map(|year| year * year).sum()
    }
}

pub mod names {
    #[inline(never)]
    pub fn bonus() -> u32 {
        std::hint::black_box(env!("LEDGER_BONUS"))
            .parse()
            .unwrap_or(0)
    }
}

#[no_mangle]
pub extern "C" fn ledger_check() -> i32 {
    let mut balance = 0;
    let place: *mut u32 = &mut balance;
    let settled = unsafe { posting::settle(&mut *black_box(place), &mut *black_box(place)) };
    i32::from(settled + interest::over(black_box(3)) + names::bonus() != 26)
}
