//! Seeded histories of edits, faults, crashes, neighbours and other writers. A failure prints its
//! seed and a shrunk history.

mod choices;
mod history;
mod managed;
mod manifests;
mod others;
mod process;
mod referee;
mod wire;

use std::sync::atomic::{AtomicU64, Ordering};

use self::{
    history::{History, Step},
    process::Simulation,
};

fn on_paused_time(history: impl AsyncFnOnce() -> Result<(), String>) -> Result<(), String> {
    // For the jitter of retries.
    fastrand::seed(0);
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .start_paused(true)
        .build()
        .unwrap();
    let run = std::panic::AssertUnwindSafe(|| runtime.block_on(history()));
    std::panic::catch_unwind(run).unwrap_or_else(|_| Err("it panicked".into()))
}

fn play(history: &History) -> Result<(), String> {
    on_paused_time(async || Simulation::new(history).play().await)
}

/// Drops each step that the failure does not need.
fn shrink(mut history: History, mut failure: String) -> (History, String) {
    for index in (0..history.steps.len()).rev() {
        let mut shorter = history.clone();
        if shorter.steps.remove(index) != Step::Delete
            && let Err(still) = play(&shorter)
        {
            history = shorter;
            failure = still;
        }
    }
    (history, failure)
}

fn play_networks(seed: u64) -> Result<(), String> {
    let history = History::of(seed);
    let Err(failure) = play(&history) else {
        return Ok(());
    };
    let (history, failure) = shrink(history, failure);
    if std::env::var_os("TRACE").is_some() {
        drop(play(&History {
            is_traced: true,
            ..history.clone()
        }));
    }
    Err(format!("{failure}\n{history:?}"))
}

fn play_managed_cluster(seed: u64) -> Result<(), String> {
    on_paused_time(async || managed::play(seed).await)
}

fn check(seeds: std::ops::Range<u64>, play_seed: fn(u64) -> Result<(), String>) {
    let next = AtomicU64::new(seeds.start);
    let failures = std::sync::Mutex::new(Vec::new());
    let work = || {
        let unplayed = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for seed in
            unplayed.take_while(|seed| seeds.contains(seed) && failures.lock().unwrap().len() < 5)
        {
            if let Err(failure) = play_seed(seed) {
                // A soak is long, so each failure is told as soon as it is known.
                eprintln!("seed {seed}: {failure}\n");
                failures.lock().unwrap().push(seed);
            }
        }
    };
    std::thread::scope(|scope| {
        (0..std::thread::available_parallelism().unwrap().get())
            .for_each(|_| drop(scope.spawn(work)))
    });
    let failures = failures.into_inner().unwrap();
    assert!(failures.is_empty(), "the seeds {failures:?} failed");
    eprintln!("histories {seeds:?} passed");
}

#[test]
fn a_sample_of_histories_keeps_the_promises() {
    check(0..4, play_networks);
}

/// A guest's role is edited before its subnet exists, while its security groups answer 500.
#[test]
fn no_default_is_chosen_twice_while_its_ledger_does_not_answer() {
    check(1610..1611, play_networks);
}

/// The referee holds that resource's tags as a whole, and must learn of the new one.
#[test]
fn a_tag_that_someone_adds_to_a_foreign_resource_stays() {
    check(97..98, play_networks);
}

/// An edit drops a shared zone while the link in it is being created.
#[test]
fn a_link_that_appears_after_its_zone_left_the_spec_is_deleted() {
    check(5220..5221, play_networks);
}

#[test]
fn a_sample_of_histories_of_a_managed_cluster_keeps_the_promises() {
    check(0..6, play_managed_cluster);
}

fn given_seeds() -> std::ops::Range<u64> {
    let seeds = std::env::var("SEEDS").unwrap();
    let (first, end) = seeds.split_once("..").expect("SEEDS is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

#[test]
#[ignore = "takes minutes: make soak"]
fn soak_of_networks() {
    check(given_seeds(), play_networks);
}

#[test]
#[ignore = "takes minutes: make soak"]
fn soak_of_managed_clusters() {
    check(given_seeds(), play_managed_cluster);
}
