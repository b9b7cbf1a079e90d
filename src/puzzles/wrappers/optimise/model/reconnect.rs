//! k-opt moves over several routes: cut in up to four places, rejoin the ends, and trace the
//! result.
//!
//! 2-opt, Or-opt, the double bridge and tail exchanges are all special cases.

pub(crate) const MAX_CUTS: usize = 4;

/// A route with the entries strictly between `left` and `right` taken out. A `right` equal to the
/// route's length stands for its end, to which any loose end can be joined at no cost.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Cut {
    pub(crate) route: usize,
    pub(crate) left: usize,
    pub(crate) right: usize,
}

/// One side of a cut.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct End(u8);

impl End {
    pub(crate) fn is_right(self) -> bool {
        self.0 & 1 == 1
    }

    pub(crate) fn opposite(self) -> Self {
        Self(self.0 ^ 1)
    }

    pub(crate) fn index(self) -> usize {
        usize::from(self.0) % (2 * MAX_CUTS)
    }
}

/// A segment of an old route within a new one. It is reversed if `from` is greater than `to`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Leg {
    /// The new route's worker.
    pub(crate) worker: usize,
    /// The old route.
    pub(crate) route: usize,
    pub(crate) from: usize,
    pub(crate) to: usize,
    /// The end at which it starts; none for a worker's first leg.
    pub(crate) entry: Option<End>,
    /// Whether it runs to the old route's end. `to` is then the route's length.
    pub(crate) is_last: bool,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Reconnection {
    cuts: [Cut; MAX_CUTS],
    count: usize,
    partners: [End; 2 * MAX_CUTS],
}

impl Reconnection {
    pub(crate) fn cuts(&self) -> &[Cut] {
        &self.cuts[..self.count]
    }

    /// Cuts just before or just after an entry, and returns the entry's end.
    pub(crate) fn cut_at(&mut self, route: usize, at: usize, before: bool) -> End {
        let left = at - usize::from(before);
        self.cuts[self.count] = Cut { route, left, right: left + 1 };
        self.count += 1;
        End(2 * (self.count as u8 - 1) + u8::from(before))
    }

    /// Whether the latest cut duplicates an earlier one.
    #[inline]
    pub(crate) fn repeats_a_cut(&self) -> bool {
        let Some((latest, earlier)) = self.cuts().split_last() else { return false };
        earlier.iter().any(|cut| (cut.route, cut.left) == (latest.route, latest.left))
    }

    pub(crate) fn join(&mut self, one: End, other: End) {
        self.partners[one.index()] = other;
        self.partners[other.index()] = one;
    }

    /// The route and index of an end.
    #[inline]
    pub(crate) fn place(&self, end: End) -> (usize, usize) {
        let cut = self.cuts[end.index() / 2];
        (cut.route, if end.is_right() { cut.right } else { cut.left })
    }

    /// Widens a cut by moving one end away from the other.
    pub(crate) fn widen(&mut self, end: End, by: usize) {
        let cut = &mut self.cuts[end.index() / 2];
        if end.is_right() { cut.right += by } else { cut.left -= by }
    }

    /// Lists the legs of each new route in order. Returns false if cuts overlap or a subtour is
    /// left.
    pub(crate) fn trace<T>(&self, routes: &[Vec<T>], legs: &mut Vec<Leg>) -> bool {
        legs.clear();
        let mut workers = 0;
        for (number, cut) in self.cuts().iter().enumerate() {
            let mut earlier =
                self.cuts[..number].iter().filter(|other| other.route == cut.route).peekable();
            if earlier.peek().is_none() {
                workers += 1;
            } else if earlier.any(|other| other.left < cut.right && cut.left < other.right) {
                return false;
            }
        }
        for (number, cut) in self.cuts().iter().enumerate() {
            let is_new = self.cuts[..number].iter().all(|other| other.route != cut.route);
            if is_new && self.follow(cut.route, routes, legs).is_none() {
                return false;
            }
        }
        legs.len() == self.count + workers
    }

    /// Appends the legs of one new route. `None` if it would run backwards into a route's start.
    fn follow<T>(&self, worker: usize, routes: &[Vec<T>], legs: &mut Vec<Leg>) -> Option<()> {
        let mut entry = None;
        loop {
            let (route, from) = entry.map_or((worker, 0), |end| self.place(end));
            let on_route = (0..).zip(self.cuts()).filter(|(_, cut)| cut.route == route);
            let exit = if entry.is_none_or(End::is_right) {
                let ahead = on_route.filter(|(_, cut)| cut.left >= from);
                ahead.min_by_key(|(_, cut)| cut.left).map(|(number, _)| End(2 * number))
            } else {
                let behind = on_route.filter(|(_, cut)| cut.right <= from);
                Some(End(2 * behind.max_by_key(|(_, cut)| cut.right)?.0 + 1))
            };
            let to = exit.map_or(routes[route].len(), |end| self.place(end).1);
            legs.push(Leg { worker, route, from, to, entry, is_last: exit.is_none() });
            let Some(exit) = exit else { return Some(()) };
            entry = Some(self.partners[exit.index()]);
        }
    }
}

impl Leg {
    pub(crate) fn is_reversed(&self) -> bool {
        self.from > self.to
    }

    /// The number of old entries in it.
    pub(crate) fn len(&self) -> usize {
        self.from.abs_diff(self.to) + usize::from(!self.is_last)
    }

    /// The old index of its entry number `nth`.
    #[inline]
    pub(crate) fn index(&self, nth: usize) -> usize {
        if self.is_reversed() { self.from - nth } else { self.from + nth }
    }
}
