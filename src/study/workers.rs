//! Shares a study's runs among threads.
//!
//! Threads claim the next few runs and always finish what they claim, so the runs made are the
//! first so many. The tallies are exact, so it does not matter which thread made which.

use super::result::{Stop, Study};
use super::tally::{Pairs, Runaways, Tally};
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
/// A plan whose runs never end drops out, and the others go on.
pub fn study(plans: &[&Plan], order: Order, watch: Watch) -> Result<Vec<Study>> {
    let (mut workers, mut made) = (Vec::new(), 0);
    let mut stops = vec![None; plans.len()];
    while made < order.runs && stops.contains(&None) {
        let end = made.saturating_mul(2).max(FIRST_LOOK).min(order.runs);
        let hands = (order.jobs as u64).min((end - made).div_ceil(FIRST_LOOK / 2)) as usize;
        workers.resize_with(hands.max(workers.len()), || Worker::new(plans, order.seed));
        let going = plans
            .iter()
            .copied()
            .enumerate()
            .filter(|&(index, _)| stops[index].is_none());
        made = Stage::new(going.collect(), made..end, watch).share_among(&mut workers)?;
        for (index, stop) in stops
            .iter_mut()
            .enumerate()
            .filter(|(_, stop)| stop.is_none())
        {
            let each = workers
                .iter()
                .map(|worker| worker.designs[index].tally.runaways);
            if made < order.runs && !watch(made) {
                *stop = Some(Stop::Interrupted);
            } else if each
                .fold(Runaways::default(), Runaways::plus)
                .call_for_a_stop(made, order.runs)
            {
                *stop = Some(Stop::Endless);
            }
        }
    }
    let designs = workers
        .into_iter()
        .reduce(Worker::merged)
        .map_or(Vec::new(), |worker| worker.designs);
    let studies = designs.iter().enumerate().map(|(index, design)| Study {
        differences: (index > 0)
            .then(|| design.pairs.differences(&designs[0].tally, &design.tally)),
        ..design
            .tally
            .study(plans[index], order.seed, order.runs, stops[index])
    });
    Ok(studies.collect())
}

/// Runs that the threads finish before the study goes on.
struct Stage<'w> {
    /// Those that are still being run, each with its position.
    plans: Vec<(usize, &'w Plan)>,
    next: AtomicU64,
    end: u64,
    is_halted: AtomicBool,
    watch: Watch<'w>,
}

impl<'w> Stage<'w> {
    fn new(plans: Vec<(usize, &'w Plan)>, runs: Range<u64>, watch: Watch<'w>) -> Self {
        Stage {
            plans,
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
        let mut solos: Vec<_> = self
            .plans
            .iter()
            .map(|&(index, plan)| (index, Solo::new(plan)))
            .collect();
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

struct Worker {
    designs: Vec<Design>,
    seed: u64,
    claim: u64,
    refusal: Option<(u64, anyhow::Error)>,
}

impl Worker {
    fn new(plans: &[&Plan], seed: u64) -> Self {
        let design = |plan: &&Plan| Design {
            tally: Tally::new(plan),
            pairs: Pairs::default(),
        };
        Worker {
            designs: plans.iter().map(design).collect(),
            seed,
            claim: 1,
            refusal: None,
        }
    }

    fn run(&mut self, solos: &mut [(usize, Solo)], run: u64) -> Result<()> {
        let (seed, mut base) = (self.seed.wrapping_add(run), None);
        for (index, solo) in solos {
            let design = &mut self.designs[*index];
            let sample = design.tally.add(solo.run(seed), run, seed)?;
            match &base {
                Some(base) => design.pairs.add(base, &sample),
                None if *index == 0 => base = Some(sample),
                None => {}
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
