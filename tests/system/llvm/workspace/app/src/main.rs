fn main() {
    std::process::exit(macros::unchanged!(ledger::ledger_check()));
}
