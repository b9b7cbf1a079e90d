//! The pictures and texts that views point to. A report writes some to files, and the dashboard
//! makes each when it is asked for.
//!
//! An asset's identity includes the digests of its task and content, so a browser can cache it by
//! address.

use serde::{Deserialize, Serialize};

use super::contest::{Contest, KeptAnswer};
use super::picture;
use crate::base::{Digest, Error, decode};
use crate::config::Media;
use crate::draw::{self, Subject};
use crate::scene::Scene;
use crate::solve::Rejection;
use crate::store::Judge;
use crate::tasks::{KeptState, OpenTask, TaskFile};

const LARGEST_PICTURE: usize = 8 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum AssetType {
    /// A small picture of a built-in kind's answer.
    Thumbnail,
    Replay,
    /// What a user's judge draws of an answer.
    Picture,
    /// The task's own text.
    Task,
    /// An answer or a log, as it is.
    Text,
}

/// Identifies one picture or text. Equal assets have equal bytes, so a browser may cache them.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Asset {
    pub(crate) r#type: AssetType,
    pub(crate) task: String,
    /// The id of the run that wrote `content`; None for the kept answer.
    pub(crate) run: Option<String>,
    content: Option<Digest>,
    version: Digest,
}

/// Gives the address from which a page loads an asset; None if the asset is not available.
pub(crate) trait Addresses {
    fn of(&self, asset: Asset) -> Option<String>;

    /// The address of the visualiser for this task's kind.
    fn visualiser(&self, _: &TaskFile) -> Option<String> {
        None
    }
}

/// The addresses of one answer. Each is None where the kind or the report lacks it.
#[derive(Default, Serialize)]
pub(crate) struct AnswerLinks {
    pub(crate) thumbnail: Option<String>,
    pub(crate) replay: Option<String>,
    pub(crate) picture: Option<String>,
    pub(crate) text: Option<String>,
}

impl Asset {
    /// An asset of the kept answer, or of the content in `written`: a run's id and the digest of
    /// what it wrote.
    pub(crate) fn new(
        r#type: AssetType,
        (contest, place): (&Contest, usize),
        written: Option<(&str, Digest)>,
    ) -> Self {
        let (file, kept) = (&contest.folder.tasks[place], &contest.tasks[place].kept);
        Self {
            r#type,
            task: file.name.clone(),
            run: written.map(|(run, _)| run.into()),
            content: written.map_or(kept.answer, |(_, content)| Some(content)),
            version: kept.version,
        }
    }

    /// Returns the asset's media type, which is None for plain text, and its bytes. A replay links
    /// to `home`.
    pub(crate) fn make(
        &self,
        contest: &Contest,
        home: &str,
    ) -> Result<(Option<Media>, Vec<u8>), Error> {
        let (task, content) = self.read(contest)?;
        let lack = || Error::in_file(&task.path, "the answer is no longer there");
        Ok(match self.r#type {
            AssetType::Task => (None, task.bytes.to_vec()),
            AssetType::Text => (None, content.ok_or_else(lack)?),
            AssetType::Thumbnail | AssetType::Replay => {
                let puzzle = task.puzzle().ok_or_else(|| Error::in_file(&task.path, "no board"))?;
                let scene = puzzle.scene(content.as_deref().map(decode).as_deref());
                if self.r#type == AssetType::Thumbnail {
                    return Ok((Some(Media::Png), draw::thumbnail(&scene)));
                }
                let page = self.replay(contest, (&task, content.as_deref(), scene), home)?;
                (Some(Media::Html), page.into())
            }
            AssetType::Picture => {
                let picture = task.picture(&content.ok_or_else(lack)?)?;
                if picture.bytes.len() > LARGEST_PICTURE {
                    let most = LARGEST_PICTURE >> 20;
                    let cause = format!("its picture is over {most} MiB; `runner show` makes it");
                    return Err(Error::in_file(&task.path, cause));
                }
                let (media, bytes) = picture::for_a_page(picture);
                (Some(media), bytes)
            }
        })
    }

    /// The thumbnail and the replay together, which costs little more than one of them.
    pub(crate) fn make_both(
        &self,
        contest: &Contest,
        home: &str,
    ) -> Option<(Vec<u8>, Option<String>)> {
        let (task, content) = self.read(contest).ok()?;
        let scene = task.puzzle()?.scene(content.as_deref().map(decode).as_deref());
        let thumbnail = draw::thumbnail(&scene);
        Some((thumbnail, self.replay(contest, (&task, content.as_deref(), scene), home).ok()))
    }

    fn read(&self, contest: &Contest) -> Result<(OpenTask, Option<Vec<u8>>), Error> {
        let unknown = |name| Error::failed(format_args!("{name} is no longer there"));
        let file = &contest.folder.tasks
            [contest.place_of(&self.task).ok_or_else(|| unknown(&self.task))?];
        let Some((id, content)) = self.run.as_ref().zip(self.content) else {
            let task = file.open_with(file.chosen.as_ref().map(|it| it.purchases.as_str()))?;
            let answer = KeptAnswer::slot(file).read()?.map(|it| task.cleaned(it.into()).to_vec());
            return Ok((task, answer));
        };
        let mut runs = contest.steps.iter().flat_map(|step| &step.runs);
        let (run, _) = runs.find(|(run, _)| run.start.id == *id).ok_or_else(|| unknown(id))?;
        Ok((file.open()?, run.content(content)?))
    }

    fn replay(
        &self,
        contest: &Contest,
        (task, answer, mut scene): (&OpenTask, Option<&[u8]>, Scene),
        home: &str,
    ) -> Result<String, Error> {
        let kept = contest.place_of(&self.task).map(|place| &contest.tasks[place].kept);
        let verdict = answer.map(|answer| {
            let known = kept.filter(|kept| kept.answer == Some(Digest::of([answer])));
            match known.and_then(|kept| kept.score.clone()) {
                Some(score) if self.run.is_none() => Ok(score),
                _ => task.check(answer).map_err(|refusal| Rejection(refusal.to_string())),
            }
        });
        let trusted =
            kept.filter(|kept| matches!(kept.state, KeptState::Valid | KeptState::Proved));
        let score = verdict.as_ref().and_then(|verdict| verdict.as_ref().ok());
        if trusted.is_some_and(|kept| kept.score.as_ref() == score) {
            scene.description.trust();
        }
        let step = self.run.as_ref().and_then(|id| contest.step_of(id));
        let name = match (step, &*task.variant) {
            (Some(step), _) => format!("{} in {}", self.task, contest.steps[step].label),
            (None, "") => self.task.clone(),
            (None, bought) => format!("{}, with {bought} bought", self.task),
        };
        // A replay with a link to the front page labels its answer as the kept one, so a run's own
        // answer gets no link.
        let home = Some(home).filter(|_| self.run.is_none());
        let page = draw::replay_page(
            &Subject { scene: &scene, name: &name, verdict },
            Default::default(),
            home,
        );
        page.map_err(|cause| Error::in_file(&task.path, cause))
    }
}

impl AnswerLinks {
    /// The links of the kept answer, or of the answer in `written`: a run's id and a digest.
    pub(crate) fn of(
        (contest, place): (&Contest, usize),
        written: Option<(&str, Digest)>,
        addresses: &dyn Addresses,
    ) -> Self {
        let (file, kept) = (&contest.folder.tasks[place], &contest.tasks[place].kept);
        let has_answer = written.is_some() || kept.answer.is_some();
        let is_drawn =
            has_answer && kept.digest.is_some() && file.kind.settings().picture.is_some();
        let link = |is_there: bool, r#type| {
            is_there.then(|| addresses.of(Asset::new(r#type, (contest, place), written)))?
        };
        Self {
            thumbnail: link(kept.size.is_some(), AssetType::Thumbnail),
            replay: link(kept.size.is_some(), AssetType::Replay),
            picture: link(is_drawn, AssetType::Picture),
            text: link(has_answer, AssetType::Text),
        }
    }
}
