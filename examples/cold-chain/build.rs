fn main() -> Result<(), dejavu_codegen::Report> {
    dejavu_codegen::compile_spec("cold_chain.qtl")
}
