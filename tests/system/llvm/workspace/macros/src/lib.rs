use proc_macro::TokenStream;

#[proc_macro]
pub fn unchanged(input: TokenStream) -> TokenStream {
    input
}
