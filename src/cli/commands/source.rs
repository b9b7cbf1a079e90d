//! `runner source`: the sources that a recorded run was built from.
//!
//! With `--output`, no file is written unless all of them may be.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::base::{Error, folder_of, printable};
use crate::cli::exit::Exit;
use crate::cli::flags::place::Place;
use crate::cli::render::output;
use crate::cli::render::words::counted;
use crate::results::runs_named;
use crate::store::Sources;
use crate::tasks::{Kinds, OutputFile};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A run's name or id, or `last`
    run: String,
    /// Write them into DIR; without it, they are listed
    #[arg(long, value_name = "DIR")]
    output: Option<PathBuf>,
    #[command(flatten)]
    place: Place,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "source")]
struct SourceLine<'a> {
    run: &'a str,
    path: &'a str,
    bytes: usize,
}

pub(crate) fn run(Arguments { run: name, output: into, place }: Arguments) -> Result<Exit, Error> {
    let place = place.without_references();
    let folder = place.find()?;
    let history = folder.history();
    let runs = runs_named(&history, &name)?;
    let (id, start) = (&runs[0].start.id, &runs[0].start);
    if runs.iter().any(|other| other.start.sources != start.sources) {
        output::warn(format_args!("several runs are named {name}; this is the latest, {id}"));
    }
    let sources = runs[0].sources()?.ok_or_else(|| {
        Error::failed(format_args!("{name} saved no sources; name them with the key `sources`"))
    })?;
    into.iter().try_for_each(|into| write(&sources, into, &folder.kinds))?;
    for (path, file) in &sources {
        let path = into.as_deref().unwrap_or(Path::new("")).join(path);
        let (path, bytes) = (path.to_string_lossy(), file.bytes.len());
        match place.json {
            true => output::json(&SourceLine { run: id, path: &path, bytes }),
            false => output::line(format_args!("{}: {}", printable(&path), counted(bytes, "byte"))),
        }?;
    }
    let params = start.params.iter().map(|(name, value)| format!("{name}={value}"));
    if !start.params.is_empty() {
        output::note(format_args!("The run had {}", printable(&Vec::from_iter(params).join(", "))));
    }
    Ok(Exit::Done)
}

/// Writes none unless all may be written.
fn write(sources: &Sources, folder: &Path, kinds: &Kinds) -> Result<(), Error> {
    let files = sources.iter().map(|(name, file)| (folder.join(name), file));
    let holds =
        |path: &Path, bytes: &[u8]| path.is_file() && fs::read(path).is_ok_and(|it| it == bytes);
    let mut files: Vec<_> = files.filter(|(path, file)| !holds(path, &file.bytes)).collect();
    // Check every file before any folder is made.
    files.sort_by_key(|(path, _)| !path.exists());
    let claim = |path: &Path| {
        let folder = folder_of(path);
        fs::create_dir_all(folder).map_err(|cause| Error::in_file(folder, cause).before_start())?;
        OutputFile::claim(path, kinds, &[])
    };
    let outputs = files.iter().map(|(path, _)| claim(path)).collect::<Result<Vec<_>, _>>()?;
    for (output, (path, file)) in outputs.iter().zip(&files) {
        output.write(&file.bytes)?;
        if file.is_executable {
            let mode = fs::metadata(path).map(|it| it.permissions().mode());
            let set = |mode| {
                fs::set_permissions(path, Permissions::from_mode(mode | (mode & 0o444) >> 2))
            };
            mode.and_then(set).map_err(|cause| Error::in_file(path, cause))?;
        }
    }
    Ok(())
}
