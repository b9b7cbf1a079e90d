use std::error::Error;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let seeds = fs::read_to_string(env::args().nth(1).ok_or("usage: gen SEEDS")?)?;
    fs::create_dir_all("in")?;
    for (number, seed) in seeds.lines().enumerate() {
        let seed: i64 = seed.parse()?;
        let task = format!("10000 {}\n{}\n", 3 + seed % 10, (seed + 1) * 6181 % 10_000);
        fs::write(format!("in/{number:04}.txt"), task)?;
    }
    Ok(())
}
