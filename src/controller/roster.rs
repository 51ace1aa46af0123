//! Keeps one task for each object, and tells it the news.

use std::{collections::HashMap, panic::resume_unwind, pin::pin, sync::Arc, time::Duration};

use futures::{Stream, StreamExt};
use kube::{ResourceExt, runtime::reflector::ObjectRef};
use tokio::{sync::watch, task::JoinSet};

use super::{
    Context, Stop,
    schedule::{Latest, tend},
    watch::{Name, News},
};

/// How long passes under way get to end. Cutting one short is as harmless as a crash.
const GRACE: Duration = Duration::from_secs(5);

struct Roster {
    context: Arc<Context>,
    /// `None` for a task that has been told to end. A namesake waits for that, so that two never write at once.
    senders: HashMap<Name, Option<watch::Sender<Latest>>>,
    tasks: JoinSet<Name>,
}

pub async fn run(context: Arc<Context>, news: impl Stream<Item = News>, stop: Stop) {
    let mut roster = Roster { context, senders: HashMap::new(), tasks: JoinSet::new() };
    let mut news = pin!(news.take_until(stop));
    loop {
        tokio::select! {
            item = news.next() => match item {
                Some(item) => roster.hear(item),
                None => break,
            },
            Some(ended) = roster.tasks.join_next() => {
                let name = ended.unwrap_or_else(|error| resume_unwind(error.into_panic()));
                roster.senders.remove(&name);
                roster.refresh(name);
            }
        }
    }
    roster.senders.clear();
    drop(tokio::time::timeout(GRACE, roster.tasks.join_all()).await);
}

impl Roster {
    fn hear(&mut self, news: News) {
        match news {
            News::Changed(name) => self.refresh(name),
            News::Woken(name) => {
                self.senders.get(&name).into_iter().flatten().for_each(|it| it.send_modify(|latest| latest.wakes += 1));
            }
            News::Listed => {
                let listed = self.context.summaries().map(|summary| Name::of(&summary));
                let names: Vec<_> = self.senders.keys().cloned().chain(listed).collect();
                names.into_iter().for_each(|name| self.refresh(name));
            }
        }
    }

    /// Brings the task into line with the cache.
    fn refresh(&mut self, name: Name) {
        let reference = ObjectRef::new_with(&name.name, self.context.clusters.clone()).within(&name.namespace);
        let cached = self.context.stores.iter().find_map(|store| store.get(&reference));
        match (self.senders.get_mut(&name), cached) {
            (Some(Some(sender)), Some(summary)) if sender.borrow().summary.uid() == summary.uid() => {
                sender.send_modify(|latest| latest.summary = summary);
            }
            (Some(sender), _) => *sender = None,
            (None, Some(summary)) => {
                let ((sender, latest), context) = (watch::channel(Latest { summary, wakes: 0 }), self.context.clone());
                self.senders.insert(name.clone(), Some(sender));
                self.tasks.spawn(async move {
                    tend(&context, latest).await;
                    name
                });
            }
            (None, None) => {}
        }
    }
}
