//! Shares a study's runs among threads.
//!
//! Threads claim the next few runs and always finish what they claim, so the runs made are the
//! first so many. The tallies are exact, so it does not matter which thread made which.

use super::result::{Stop, Study};
use super::tally::{Pairs, Runaways, Sample, Tally};
use super::trial::Solo;
use crate::scenario::Plan;
use anyhow::Result;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

/// A study looks for runs that never end after this many, and after each doubling.
const FIRST_LOOK: u64 = 20;
/// A thread claims about this much work at a time.
const CLAIM_TIME: Duration = Duration::from_millis(2);
/// As much as the main thread has, for deeply nested input.
const STACK_BYTES: usize = 64 << 20;

#[derive(Clone, Copy)]
pub struct Order {
    /// Of the first run.
    pub seed: u64,
    pub runs: u64,
    pub jobs: usize,
}

/// Is told now and then how many runs have been made, and says whether to go on.
pub type Watch<'w> = &'w (dyn Fn(u64) -> bool + Sync);

/// Runs every plan under the same seeds. Each study after the first has its differences from that.
pub fn study(plans: &[&Plan], order: Order, watch: Watch) -> Result<Vec<Study>> {
    let mut workers = Vec::new();
    let (mut made, mut stopped) = (0, None);
    while made < order.runs && stopped.is_none() {
        let end = made.saturating_mul(2).max(FIRST_LOOK).min(order.runs);
        let hands = (order.jobs as u64).min((end - made).div_ceil(FIRST_LOOK / 2)) as usize;
        workers.resize_with(hands.max(workers.len()), || Worker::new(plans, order.seed));
        made = Stage::new(made..end, watch).share_among(&mut workers)?;
        let runaways = |design: usize| {
            let each = workers
                .iter()
                .map(|worker| worker.designs[design].tally.runaways);
            each.fold(Runaways::default(), Runaways::plus)
        };
        if made < order.runs && !watch(made) {
            stopped = Some(Stop::Interrupted);
        } else if (0..plans.len()).any(|design| runaways(design).call_for_a_stop(made, order.runs))
        {
            stopped = Some(Stop::Endless);
        }
    }
    let designs = workers
        .into_iter()
        .reduce(Worker::merged)
        .map_or(Vec::new(), |worker| worker.designs);
    let studies = designs
        .iter()
        .zip(plans)
        .enumerate()
        .map(|(index, (design, plan))| Study {
            differences: (index > 0)
                .then(|| design.pairs.differences(&designs[0].tally, &design.tally)),
            ..design.tally.study(plan, order.seed, order.runs, stopped)
        });
    Ok(studies.collect())
}

/// Runs that the threads finish before the study goes on.
struct Stage<'w> {
    next: AtomicU64,
    end: u64,
    is_halted: AtomicBool,
    watch: Watch<'w>,
}

impl<'w> Stage<'w> {
    fn new(runs: Range<u64>, watch: Watch<'w>) -> Self {
        Stage {
            next: runs.start.into(),
            end: runs.end,
            is_halted: false.into(),
            watch,
        }
    }

    /// How many of the study's runs have then been made. The error is that of the earliest run.
    fn share_among(&self, workers: &mut [Worker]) -> Result<u64> {
        thread::scope(|scope| {
            let mut workers = workers.iter_mut();
            let own = workers.next();
            for worker in workers {
                // Where the system refuses a thread, the others do its share.
                let _ = thread::Builder::new()
                    .stack_size(STACK_BYTES)
                    .spawn_scoped(scope, || self.employ(worker));
            }
            own.into_iter().for_each(|worker| self.employ(worker));
        });
        let refusals = workers
            .iter_mut()
            .filter_map(|worker| worker.refusal.take());
        match refusals.min_by_key(|(run, _)| *run) {
            Some((_, error)) => Err(error),
            None => Ok(self.next.load(Relaxed).min(self.end)),
        }
    }

    fn employ(&self, worker: &mut Worker) {
        let mut solos: Vec<_> = worker.plans.iter().map(|plan| Solo::new(plan)).collect();
        while !self.is_halted.load(Relaxed) {
            let first = self.next.fetch_add(worker.claim, Relaxed);
            if first >= self.end {
                return;
            }
            let (runs, began) = (first..self.end.min(first + worker.claim), Instant::now());
            worker.refusal = runs
                .clone()
                .find_map(|run| Some((run, worker.run(&mut solos, run).err()?)));
            if worker.refusal.is_some() || !(self.watch)(runs.end) {
                self.is_halted.store(true, Relaxed);
            }
            let is_quick = began.elapsed() < CLAIM_TIME;
            let made = runs.end - runs.start;
            worker.claim = if is_quick { made * 2 } else { made.div_ceil(2) };
        }
    }
}

/// Aligned so that no two threads write to one cache line.
#[repr(align(128))]
struct Design {
    tally: Tally,
    pairs: Pairs,
}

struct Worker<'p> {
    plans: &'p [&'p Plan],
    designs: Vec<Design>,
    seed: u64,
    claim: u64,
    refusal: Option<(u64, anyhow::Error)>,
}

impl<'p> Worker<'p> {
    fn new(plans: &'p [&'p Plan], seed: u64) -> Self {
        let design = |plan: &&Plan| Design {
            tally: Tally::new(plan),
            pairs: Pairs::default(),
        };
        Worker {
            plans,
            designs: plans.iter().map(design).collect(),
            seed,
            claim: 1,
            refusal: None,
        }
    }

    fn run(&mut self, solos: &mut [Solo], run: u64) -> Result<()> {
        let (seed, mut base) = (self.seed.wrapping_add(run), Sample::default());
        for (index, (design, solo)) in self.designs.iter_mut().zip(solos).enumerate() {
            let sample = design.tally.add(solo.run(seed), run, seed)?;
            match index {
                0 => base = sample,
                _ => design.pairs.add(&base, &sample),
            }
        }
        Ok(())
    }

    fn merged(mut self, other: Self) -> Self {
        for (design, more) in self.designs.iter_mut().zip(&other.designs) {
            design.tally.merge(&more.tally);
            design.pairs.merge(&more.pairs);
        }
        self
    }
}
