//! Tracks for the horizontal stretches in one channel.
//!
//! The hops to one item form a *net*, and share a track. Nets that overlap get different tracks, in the order
//! that avoids needless crossings: of those that run right, the one that starts furthest right is on top.

use std::collections::BTreeMap;

use super::layers::Hop;

/// Nets that come closer than this count as overlapping.
const CLEARANCE: i32 = 4;

struct Net {
    starts: Vec<i32>,
    end: i32,
    upwards: bool,
    track: Option<i32>,
}

impl Net {
    fn extent(&self) -> (i32, i32) {
        self.starts.iter().fold((self.end, self.end), |(left, right), &x| (left.min(x), right.max(x)))
    }
}

/// The track of each hop. A net that runs straight down needs none.
pub fn assign<'a>(hops: impl Iterator<Item = &'a Hop>, anchors: &[i32]) -> Vec<Option<i32>> {
    let mut nets: BTreeMap<usize, Net> = BTreeMap::new();
    let mut targets = Vec::new();
    for hop in hops {
        let (start, end) = hop.ends(anchors);
        let net =
            nets.entry(hop.to).or_insert(Net { starts: Vec::new(), end, upwards: hop.upwards, track: None });
        net.starts.push(start);
        targets.push(hop.to);
    }
    let mut waiting: Vec<usize> = nets.keys().copied().collect();
    waiting.retain(|target| nets[target].extent().0 != nets[target].extent().1);
    waiting.sort_by_key(|target| {
        let net = &nets[target];
        let start = net.starts[0];
        (!net.upwards, start < net.end, if start < net.end { -start } else { start })
    });
    while !waiting.is_empty() {
        // A net that comes down where another starts must turn below it, or the two would seem to be one.
        let is_free = |target: &usize| {
            !waiting.iter().any(|other| other != target && nets[other].starts.contains(&nets[target].end))
        };
        let target = waiting.remove(waiting.iter().position(is_free).unwrap_or(0));
        let (left, right) = nets[&target].extent();
        let overlapping = nets
            .values()
            .filter(|net| net.extent().0 <= right + CLEARANCE && left <= net.extent().1 + CLEARANCE);
        let track = overlapping.filter_map(|net| net.track).max().map_or(0, |last| last + 1);
        nets.entry(target).and_modify(|net| net.track = Some(track));
    }
    targets.iter().map(|target| nets[target].track).collect()
}
