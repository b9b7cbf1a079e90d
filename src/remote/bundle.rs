//! The files that go to each host once: the configuration, the programs, the tasks and the key `files`.
//!
//! A bundle is a zip. It unpacks into *trees*, in which each file lies at its absolute path from
//! home, so that every relative path means what it does there. The first tree has today's solvers.
//! A race's baseline gets a second one, as its files have the same names.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::io::{self, BufReader, BufWriter, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::messages::line_of;
use crate::base::{Digest, Error, fault, folder_of, large, real_path};
use crate::program::{CommandLine, Program, cpu_features, without_dots};
use crate::store::Judge;
use crate::tasks::{Folder, TaskKind};

const MANIFEST: &str = "manifest";

/// What a command needs on its hosts.
pub(crate) struct Contents<'a> {
    pub(crate) folder: &'a Folder,
    /// Each with its name in specs, and whether it is a race's baseline.
    pub(crate) programs: Vec<(String, Arc<Program>, bool)>,
    /// For all the slots of one host.
    pub(crate) memory_budget: Option<u64>,
}

/// What a worker reads first. Its paths are absolute ones from home.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Manifest {
    pub(super) config: OsString,
    pub(super) kinds: Vec<String>,
    pub(super) programs: BTreeMap<String, BundledProgram>,
    pub(super) trees: usize,
    pub(super) builds: bool,
    /// The instruction sets of home's processor, if a build targets that processor alone.
    pub(super) cpu_features: Vec<String>,
    pub(super) memory_budget: Option<u64>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct BundledProgram {
    pub(super) tree: usize,
    pub(super) command: String,
    pub(super) folder: OsString,
}

/// The tasks in the bundle, by their paths as the run has them.
pub(super) type BundledTasks = HashMap<PathBuf, BundledTask>;

pub(super) struct BundledTask {
    /// Its path in a tree.
    pub(super) place: PathBuf,
    /// The digest of its bytes, unless it is too large to hold in memory.
    pub(super) content: Option<Digest>,
}

/// A file in the bundle. Its name in the zip is its index in the list of members.
#[derive(Serialize, Deserialize)]
struct Member {
    /// Where it is unpacked: each entry is a tree, and a path in that tree.
    places: Vec<(usize, OsString)>,
    is_executable: bool,
}

impl Contents<'_> {
    pub(super) fn kinds(&self) -> Vec<&TaskKind> {
        let named = self.folder.tasks.iter().map(|task| (task.kind.name(), &task.kind));
        named.collect::<BTreeMap<_, _>>().into_values().collect()
    }

    /// The real path of `runner.toml`, which need not exist. Its folder does.
    fn config(&self) -> PathBuf {
        real_path(&self.folder.kinds.config).unwrap_or_default()
    }

    pub(super) fn judge_versions(&self) -> HashMap<String, String> {
        let version = |kind: &TaskKind| {
            let mut tasks = self.folder.tasks.iter().filter(|task| task.kind.name() == kind.name());
            Some((kind.name().into(), tasks.find_map(|task| task.open().ok())?.version()))
        };
        self.kinds().into_iter().filter_map(version).collect()
    }

    /// Writes the zip, and returns the tasks in it.
    pub(super) fn pack(&self, zip: &Path, builds: bool) -> Result<BundledTasks, Error> {
        let manifest = self.manifest(builds);
        let mut tasks = self.tasks();
        let mut places = BTreeMap::<PathBuf, Vec<(usize, OsString)>>::new();
        for tree in 0..manifest.trees {
            let mut files = self.files_of(tree)?;
            // A task that cannot be read fails at home, when its turn comes.
            let readable = tasks.iter().filter(|(path, _)| File::open(path).is_ok());
            files.extend(readable.map(|(path, task)| (task.place.clone(), path.clone())));
            for (path, source) in files {
                places.entry(source).or_default().push((tree, path.into()));
            }
        }
        let cannot_write = |cause| fault(zip, cause).before_start();
        let mut writer = ZipWriter::new(BufWriter::new(File::create(zip).map_err(cannot_write)?));
        let mut members = Vec::new();
        for (source, places) in places {
            let mut add = || {
                let mut file = File::open(&source)?;
                let is_executable = file.metadata()?.permissions().mode() & 0o100 != 0;
                let name = members.len().to_string();
                match tasks.get_mut(&source).filter(|_| !large::is_too_large(&source)) {
                    Some(task) => {
                        let mut bytes = Vec::new();
                        file.read_to_end(&mut bytes)?;
                        task.content = Some(Digest::of([&bytes[..]]));
                        add_member(&mut writer, &name, &bytes[..])?;
                    }
                    None => add_member(&mut writer, &name, file)?,
                }
                Ok(is_executable)
            };
            let cannot_send = |cause: io::Error| {
                Error::in_file(&source, format_args!("cannot be sent: {cause}")).before_start()
            };
            members.push(Member { is_executable: add().map_err(cannot_send)?, places });
        }
        add_member(&mut writer, MANIFEST, &line_of(&(manifest, members))[..])
            .and_then(|()| Ok(writer.finish()?.into_inner().map(drop)?))
            .map_err(cannot_write)?;
        Ok(tasks)
    }

    /// A task lies where the commands reach it from the configuration's folder, also through a link.
    fn tasks(&self) -> BundledTasks {
        let written = |path: &Path| without_dots(&path::absolute(path).unwrap_or_default());
        let config = &self.folder.kinds.config;
        let (folder, real) = (written(folder_of(config)), self.config().with_file_name(""));
        let task = |path: &Path| {
            let place =
                written(path).strip_prefix(&folder).map_or(written(path), |it| real.join(it));
            (path.into(), BundledTask { place, content: None })
        };
        self.folder.tasks.iter().map(|file| task(&file.path)).collect()
    }

    fn manifest(&self, builds: bool) -> Manifest {
        let program = |(name, program, is_baseline): &(String, Arc<Program>, bool)| {
            let (command, folder) = (program.command.line.clone(), program.command.real_folder());
            let tree = usize::from(*is_baseline);
            (name.clone(), BundledProgram { tree, command, folder: folder.into() })
        };
        let programs: BTreeMap<_, _> = self.programs.iter().map(program).collect();
        let mut scripts = self.kinds().into_iter().filter_map(|it| it.settings().build.as_ref());
        let is_native = !builds && scripts.any(|build| build.is_for_this_processor());
        Manifest {
            config: self.config().into(),
            kinds: self.kinds().iter().map(|kind| kind.name().into()).collect(),
            trees: 1 + programs.values().map(|program| program.tree).max().unwrap_or(0),
            programs,
            builds,
            cpu_features: if is_native { cpu_features() } else { Vec::new() },
            memory_budget: self.memory_budget,
        }
    }

    /// Maps each path in the tree to the file that holds its content.
    fn files_of(&self, tree: usize) -> Result<BTreeMap<PathBuf, PathBuf>, Error> {
        let config = self.config();
        let mut paths = Vec::from_iter(config.is_file().then(|| config.clone()));
        for kind in self.kinds() {
            let settings = kind.settings();
            let tester = settings.tester.as_ref().map(|tester| &tester.command);
            paths.extend(
                kind.judge_command().into_iter().chain(tester).flat_map(CommandLine::files),
            );
            for pattern in [&settings.sources, &settings.files, &*self.folder.kinds.files] {
                for pattern in pattern {
                    let names = pattern.matches()?.into_iter();
                    paths.extend(names.map(|name| without_dots(&folder_of(&config).join(name))));
                }
            }
        }
        let mut files: BTreeMap<_, _> = paths.into_iter().map(|it| (it.clone(), it)).collect();
        let programs = self.programs.iter().filter(|it| usize::from(it.2) == tree);
        files.extend(programs.flat_map(|(_, program, _)| program.files()));
        Ok(files)
    }
}

fn add_member(
    writer: &mut ZipWriter<BufWriter<File>>,
    name: &str,
    mut content: impl Read,
) -> io::Result<()> {
    let options = SimpleFileOptions::default().compression_level(Some(1)).large_file(true);
    writer.start_file(name, options)?;
    io::copy(&mut content, writer).map(drop)
}

/// A bundle that has been unpacked into a folder.
pub(super) struct Unpacked {
    folder: PathBuf,
    pub(super) manifest: Manifest,
}

impl Unpacked {
    pub(super) fn create(zip: &Path, folder: &Path) -> io::Result<Self> {
        let mut archive = ZipArchive::new(BufReader::new(File::open(zip)?))?;
        let (manifest, members): (Manifest, Vec<Member>) =
            serde_json::from_reader(BufReader::new(archive.by_name(MANIFEST)?))?;
        let unpacked = Self { folder: fs::canonicalize(folder)?, manifest };
        for (number, Member { places, is_executable }) in members.iter().enumerate() {
            for (tree, path) in places {
                let place = unpacked.place(*tree, path.as_ref());
                fs::create_dir_all(folder_of(&place))?;
                let mut file = File::create_new(&place).map_err(|cause| {
                    let hint = "does the disk ignore letter case?";
                    io::Error::new(cause.kind(), format!("{}: {cause}; {hint}", path.display()))
                })?;
                io::copy(&mut archive.by_name(&number.to_string())?, &mut file)?;
                if *is_executable {
                    file.set_permissions(Permissions::from_mode(0o755))?;
                    // An old modification time makes `make` build it again under `--remote-build`.
                    file.set_modified(SystemTime::now() - Duration::from_secs(3600))?;
                }
            }
        }
        let Manifest { config, programs, .. } = &unpacked.manifest;
        for program in programs.values() {
            fs::create_dir_all(unpacked.place(program.tree, program.folder.as_ref()))?;
        }
        // Built-in kinds need no configuration.
        for config in (0..unpacked.manifest.trees).map(|it| unpacked.place(it, config.as_ref())) {
            fs::create_dir_all(folder_of(&config))?;
            File::options().append(true).create(true).open(config)?;
        }
        fs::write(folder.join(MANIFEST), line_of(&unpacked.manifest))?;
        Ok(unpacked)
    }

    pub(super) fn open(folder: &Path) -> io::Result<Self> {
        let manifest = serde_json::from_slice(&fs::read(folder.join(MANIFEST))?)?;
        Ok(Self { folder: fs::canonicalize(folder)?, manifest })
    }

    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(super) fn tree(&self, tree: usize) -> PathBuf {
        self.folder.join(format!("tree-{tree}"))
    }

    /// Where the file lies that has this absolute path at home.
    pub(super) fn place(&self, tree: usize, path: &Path) -> PathBuf {
        self.tree(tree).join(path.strip_prefix("/").unwrap_or(path))
    }

    /// Rewrites the paths in a message from the host's tree to what they are at home.
    pub(super) fn with_home_paths(&self, text: &str) -> String {
        let trees = (0..self.manifest.trees).map(|tree| self.tree(tree));
        trees.fold(text.into(), |text, tree| text.replace(&*tree.to_string_lossy(), ""))
    }
}
