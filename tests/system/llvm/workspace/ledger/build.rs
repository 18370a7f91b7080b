fn main() {
    println!("cargo:rustc-env=LEDGER_BONUS=1");
    println!("cargo:rerun-if-changed=build.rs");
}
