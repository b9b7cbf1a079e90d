use std::error::Error;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let files = env::args().skip(1).map(fs::read_to_string).collect::<Result<Vec<_>, _>>()?;
    let [task, answer] = &files[..] else { return Err("usage: vis TASK ANSWER".into()) };
    let score = tools::score(&tools::parse_input(task), answer);
    println!("Score = {score}");
    Ok(fs::write("vis.html", format!("<html><body>{score}</body></html>"))?)
}
