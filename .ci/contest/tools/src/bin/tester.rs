use std::env;
use std::error::Error;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Command, Stdio};

fn main() -> Result<(), Box<dyn Error>> {
    let input = tools::parse_input(&io::read_to_string(io::stdin())?);
    let program = env::args().nth(1).ok_or("usage: tester PROGRAM")?;
    let mut solver = Command::new(program).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (mut replies, lines) = solver.stdin.take().zip(solver.stdout.take()).ok_or("no pipes")?;
    writeln!(replies, "{} {}", input.N, input.L)?;
    let mut last = String::new();
    for line in BufReader::new(lines).lines().take(input.L as usize + 1) {
        last = line?;
        println!("{last}");
        if let Some(bound) = last.strip_prefix("? ") {
            writeln!(replies, "{}", u8::from(input.hidden >= bound.parse()?))?;
        }
    }
    solver.wait()?;
    eprintln!("Score = {}", tools::score(&input, &last));
    Ok(())
}
