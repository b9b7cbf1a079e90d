//! The programs of a Cargo package or workspace, as Cargo itself lists them.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use shell_words::quote;

use super::files;
use super::probe::Probe;
use crate::base::decode;

/// One that could be the solver.
pub(super) struct Binary {
    /// Its main source file.
    pub(super) file: String,
    /// The package's folder.
    pub(super) folder: String,
    /// Whether `default-run` names it.
    pub(super) is_default: bool,
    pub(super) build: String,
    pub(super) command: String,
    pub(super) sources: Vec<String>,
}

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    manifest_path: PathBuf,
    default_run: Option<String>,
    targets: Vec<Target>,
    dependencies: Vec<Dependency>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
    src_path: PathBuf,
}

#[derive(Deserialize)]
struct Dependency {
    path: Option<PathBuf>,
}

/// Empty if Cargo cannot read the manifest.
pub(super) fn binaries(manifest: &str, probe: &mut Probe) -> Vec<Binary> {
    let words =
        ["cargo", "metadata", "--no-deps", "--format-version=1", "--manifest-path", manifest];
    let metadata = probe.run(&words, ".").and_then(|exit| {
        let complaint = || decode(&exit.errors).lines().next().unwrap_or_default().to_owned();
        serde_json::from_slice::<Metadata>(&exit.output).map_err(|_| complaint())
    });
    if let Err(cause) = &metadata {
        probe.remark(format!("cargo cannot read {manifest}: {cause}."));
    }
    metadata.iter().flat_map(|it| &it.packages).flat_map(Package::binaries).collect()
}

impl Package {
    fn binaries(&self) -> impl Iterator<Item = Binary> {
        let manifest = files::text(&self.manifest_path);
        let folder = files::parent(&manifest);
        let choice = match folder == "." {
            true => String::new(),
            false => format!(" --manifest-path {}", quote(&manifest)),
        };
        let targets = self.targets.iter().filter(|target| target.kind.iter().any(|it| it == "bin"));
        // The rest of a workspace may lie outside the current folder.
        let targets = targets.filter(|target| !files::text(&target.src_path).starts_with('/'));
        targets.map(move |Target { name, src_path, .. }| Binary {
            file: files::text(src_path),
            folder: folder.clone(),
            is_default: self.default_run.as_ref() == Some(name),
            build: format!(
                "cargo build --release{choice} --target-dir target --bin {}",
                quote(name)
            ),
            command: quote(&format!("target/release/{name}")).into(),
            sources: self.sources(&folder, &files::text(src_path)),
        })
    }

    /// The package's own, and those of the packages here that it depends on.
    fn sources(&self, folder: &str, file: &str) -> Vec<String> {
        let used = self.dependencies.iter().filter_map(|it| it.path.as_deref()).map(files::text);
        let folders = [folder.to_owned()].into_iter().chain(used.filter(|it| !it.starts_with('/')));
        let parts =
            |it: String| ["Cargo.toml", "build.rs", "src"].map(|part| files::join(&it, part));
        let mut sources: Vec<_> =
            folders.flat_map(parts).filter(|it| Path::new(it).exists()).collect();
        if !sources.iter().any(|source| Path::new(file).starts_with(source)) {
            sources.push(file.into());
        }
        sources.iter().map(|source| globset::escape(source)).collect()
    }
}
