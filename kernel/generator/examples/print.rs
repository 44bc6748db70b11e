//! Prints the program of each seed given: `cargo run -p cutaway-generator --example print -- 7`.

fn main() -> Result<(), std::num::ParseIntError> {
    for seed in std::env::args().skip(1) {
        print!("// seed {seed}\n{}", generator::Program::generate(seed.parse()?));
    }
    Ok(())
}
