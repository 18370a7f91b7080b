// Three modules, which rustc can put in separate codegen units. Exits 0 when right.
mod squares {
    #[inline(never)]
    pub fn up_to(last: u32) -> Vec<u32> {
        (1..=last).map(|i| i * i).collect()
    }
}

mod totals {
    #[inline(never)]
    pub fn of(values: &[u32]) -> u32 {
        values.iter().sum()
    }
}

fn main() {
    assert_eq!(totals::of(&squares::up_to(std::hint::black_box(10))), 385);
}
