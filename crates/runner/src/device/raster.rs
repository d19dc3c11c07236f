//! Clips primitives, and says which pixels they cover and with what weights.
//!
//! Vertices snap to 1/256 of a pixel for coverage. Weights come from the unsnapped vertices, in
//! double precision.

use std::ops::Range;

use smallvec::SmallVec;

const SUBPIXELS: i64 = 256;
/// Primitives are clipped at this many times the image's extent, which keeps edges within 64 bits.
const GUARD_BAND: f64 = 64.0;
const NEAREST_W: f64 = 1e-30;

/// A function of a pixel's centre: `a * x + b * y + c`.
type Plane = [f64; 3];
pub type Position = [f64; 4];
/// For each vertex, a number at each corner of a quad.
pub type Weights = [[f64; 4]; 3];

#[inline(always)]
pub fn per_corner<T>(value: impl Fn(usize) -> T) -> [T; 4] {
    [value(0), value(1), value(2), value(3)]
}

#[inline(always)]
pub fn weighted(weights: &Weights, [a, b, c]: [f64; 3]) -> [f64; 4] {
    per_corner(|n| a * weights[0][n] + b * weights[1][n] + c * weights[2][n])
}

#[derive(Clone, Debug)]
pub enum Shape {
    /// Every pixel within the bounds.
    Rectangle,
    /// A point: the same, with the centre and size that give `gl_PointCoord`.
    Sprite([f64; 2], f64),
    /// One pixel in each column, or in each row if it is steep.
    Line([[f64; 2]; 2]),
    /// The pixels at which all three of these are not negative.
    Triangle([[i64; 3]; 3]),
}

#[derive(Clone, Debug)]
pub struct Primitive {
    pub shape: Shape,
    pub columns: Range<u32>,
    pub rows: Range<u32>,
    pub is_front: bool,
    pub id: u32,
    /// The last one gives the `flat` outputs.
    pub vertices: [usize; 3],
    pub positions: [Position; 3],
    /// Each vertex's weight, divided by the clip `w`.
    weights: [Plane; 3],
}

/// A point of a primitive: its clip position, and each vertex's share in it.
type Corner = (Position, [f64; 3]);

fn between(a: &Corner, b: &Corner, t: f64) -> Corner {
    (
        std::array::from_fn(|n| a.0[n] + (b.0[n] - a.0[n]) * t),
        std::array::from_fn(|n| a.1[n] + (b.1[n] - a.1[n]) * t),
    )
}

/// How far inside each clipping plane a position is.
fn distances([x, y, z, w]: Position) -> [f64; 7] {
    [
        w - NEAREST_W,
        w + z,
        w - z,
        GUARD_BAND * w + x,
        GUARD_BAND * w - x,
        GUARD_BAND * w + y,
        GUARD_BAND * w - y,
    ]
}

type Corners = SmallVec<[Corner; 3]>;

fn clip(mut corners: Corners, is_closed: bool) -> Corners {
    if corners.iter().all(|corner| distances(corner.0).iter().all(|&distance| distance >= 0.0)) {
        return corners;
    }
    for plane in 0..7 {
        let inside = |corner: &Corner| distances(corner.0)[plane];
        if corners.iter().all(|corner| inside(corner) >= 0.0) {
            continue;
        }
        let mut kept = Corners::new();
        for (index, from) in corners.iter().enumerate() {
            kept.extend((inside(from) >= 0.0).then_some(*from));
            let to = &corners[(index + 1) % corners.len()];
            if (inside(from) >= 0.0) != (inside(to) >= 0.0) && (is_closed || index == 0) {
                // Always going outwards gives two triangles the same point on their common edge.
                let (near, far) = if inside(from) >= 0.0 { (from, to) } else { (to, from) };
                kept.push(between(near, far, inside(near) / (inside(near) - inside(far))));
            }
        }
        corners = kept;
    }
    corners
}

fn cross(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

#[derive(Clone, Copy)]
pub struct Viewport(pub [u32; 2]);

impl Viewport {
    /// Window coordinates, still multiplied by `w`, and `w`.
    fn homogeneous(self, [x, y, _, w]: Position) -> [f64; 3] {
        [(x + w) * f64::from(self.0[0]) / 2.0, (y + w) * f64::from(self.0[1]) / 2.0, w]
    }

    fn window(self, position: Position) -> [f64; 2] {
        let [x, y, w] = self.homogeneous(position);
        [x / w, y / w].map(|along| (along * SUBPIXELS as f64).round_ties_even() / SUBPIXELS as f64)
    }

    /// The pixels whose centres lie from `low` up to, but not including, `high`.
    fn span(self, axis: usize, low: f64, high: f64) -> Range<u32> {
        let first_from = |edge: f64| ((edge - 0.5).ceil().max(0.0) as u32).min(self.0[axis]);
        first_from(low)..first_from(high)
    }

    fn bounds(self, points: &[[f64; 2]], margin: f64) -> [Range<u32>; 2] {
        [0, 1].map(|axis| {
            let along = || points.iter().map(|point| point[axis]);
            self.span(
                axis,
                along().fold(f64::MAX, f64::min) - margin,
                along().fold(f64::MIN, f64::max) + margin,
            )
        })
    }

    pub fn whole(self) -> Primitive {
        let weights = [[0.0, 0.0, 1.0], [0.0; 3], [0.0; 3]];
        let (columns, rows, positions) = (0..self.0[0], 0..self.0[1], [[0.0, 0.0, 0.0, 1.0]; 3]);
        Primitive {
            shape: Shape::Rectangle,
            columns,
            rows,
            is_front: true,
            id: 0,
            vertices: [0; 3],
            positions,
            weights,
        }
    }

    /// Adds what is visible of a point, a line or a triangle.
    pub fn set_up(
        self,
        id: u32,
        indices: &[usize],
        positions: &[Position],
        point_size: f64,
        out: &mut Vec<Primitive>,
    ) {
        if positions.iter().flatten().any(|coordinate| !coordinate.is_finite()) {
            return;
        }
        let padded = |n: usize| n.min(indices.len() - 1);
        let base = Primitive {
            id,
            vertices: [0, 1, 2].map(|n| indices[padded(n)]),
            positions: [0, 1, 2].map(|n| positions[padded(n)]),
            ..self.whole()
        };
        let corners = positions
            .iter()
            .enumerate()
            .map(|(own, &position)| (position, [0, 1, 2].map(|n| f64::from(n == own))));
        let corners = clip(corners.collect(), indices.len() == 3);
        let points: SmallVec<[_; 3]> = corners.iter().map(|corner| self.window(corner.0)).collect();
        let mut add = |shape, [columns, rows]: [Range<u32>; 2], weights, is_front| {
            out.extend((!columns.is_empty() && !rows.is_empty()).then(|| Primitive {
                shape,
                columns,
                rows,
                weights,
                is_front,
                ..base.clone()
            }));
        };
        match (indices.len(), &corners[..]) {
            (1, &[([x, y, _, w], _)]) if x.abs() <= w && y.abs() <= w => {
                add(
                    Shape::Sprite(points[0], point_size),
                    self.bounds(&points, point_size / 2.0),
                    [[0.0, 0.0, 1.0 / w], [0.0; 3], [0.0; 3]],
                    true,
                );
            }
            (2, [from, to]) if points[0] != points[1] => {
                let [dx, dy] = [0, 1].map(|axis| points[1][axis] - points[0][axis]);
                let progress = [dx, dy, -(dx * points[0][0] + dy * points[0][1])]
                    .map(|term| term / (dx * dx + dy * dy));
                let weights = [0, 1, 2].map(|vertex| {
                    let (start, end) = (from.1[vertex] / from.0[3], to.1[vertex] / to.0[3]);
                    [0, 1, 2].map(|term| {
                        progress[term] * (end - start) + if term == 2 { start } else { 0.0 }
                    })
                });
                add(Shape::Line([points[0], points[1]]), self.bounds(&points, 1.0), weights, true);
            }
            (3, [_, _, _, ..]) => {
                let [a, b, c] = base.positions.map(|position| self.homogeneous(position));
                let determinant: f64 = cross(b, c).iter().zip(a).map(|(&x, y)| x * y).sum();
                let weights = [cross(b, c), cross(c, a), cross(a, b)]
                    .map(|plane| plane.map(|term| term / determinant));
                for pair in points[1..].windows(2).filter(|_| determinant != 0.0) {
                    let triangle = [points[0], pair[0], pair[1]];
                    edges(triangle).into_iter().for_each(|edges| {
                        add(
                            Shape::Triangle(edges),
                            self.bounds(&triangle, 0.0),
                            weights,
                            determinant > 0.0,
                        )
                    });
                }
            }
            _ => {}
        }
    }
}

/// A pixel whose centre is on an edge belongs to the triangle that has it as a left or bottom edge.
fn edges(triangle: [[f64; 2]; 3]) -> Option<[[i64; 3]; 3]> {
    let limit = GUARD_BAND * f64::from(crate::limits::IMAGE_SIDE);
    let [a, b, c] = triangle
        .map(|point| point.map(|along| (along.clamp(-limit, limit) * SUBPIXELS as f64) as i64));
    let area = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
    let [a, b, c] = if area > 0 { [a, b, c] } else { [a, c, b] };
    (area != 0).then(|| {
        [(a, b), (b, c), (c, a)].map(|(from, to)| {
            let (per_x, per_y) = (from[1] - to[1], to[0] - from[0]);
            let at_first_centre =
                per_x * (SUBPIXELS / 2 - from[0]) + per_y * (SUBPIXELS / 2 - from[1]);
            let is_inclusive = per_x > 0 || per_x == 0 && per_y > 0;
            [per_x * SUBPIXELS, per_y * SUBPIXELS, at_first_centre - i64::from(!is_inclusive)]
        })
    })
}

impl Primitive {
    #[inline]
    pub fn covers(&self, x: u32, y: u32) -> bool {
        self.columns.contains(&x)
            && self.rows.contains(&y)
            && match &self.shape {
                Shape::Rectangle | Shape::Sprite(..) => true,
                Shape::Triangle(edges) => edges
                    .iter()
                    .all(|edge| edge[0] * i64::from(x) + edge[1] * i64::from(y) + edge[2] >= 0),
                Shape::Line([from, to]) => {
                    let (pixel, major) = (
                        [x, y].map(f64::from),
                        usize::from((to[1] - from[1]).abs() > (to[0] - from[0]).abs()),
                    );
                    let progress = (pixel[major] + 0.5 - from[major]) / (to[major] - from[major]);
                    let across = from[1 - major] + (to[1 - major] - from[1 - major]) * progress;
                    (0.0..1.0).contains(&progress) && across.ceil() - 1.0 == pixel[1 - major]
                }
            }
    }

    /// Whether it covers all of these pixels, or none. `None` if each has to be asked.
    #[inline(always)]
    pub fn covers_block(&self, [x, y]: [u32; 2], side: u32) -> Option<bool> {
        let is_within = self.columns.start <= x
            && x + side <= self.columns.end
            && self.rows.start <= y
            && y + side <= self.rows.end;
        let edges: &[[i64; 3]] = match &self.shape {
            Shape::Rectangle | Shape::Sprite(..) => &[],
            Shape::Triangle(edges) => edges,
            Shape::Line(_) => return None,
        };
        let mut is_inside = is_within;
        for &[a, b, c] in edges {
            let (first, reach) = (a * i64::from(x) + b * i64::from(y) + c, i64::from(side - 1));
            if first + (a.max(0) + b.max(0)) * reach < 0 {
                return Some(false);
            }
            is_inside &= first + (a.min(0) + b.min(0)) * reach >= 0;
        }
        is_inside.then_some(true)
    }

    /// Each vertex's weight at the centres of a quad's pixels, divided by the clip `w` there.
    #[inline(always)]
    pub fn weights(&self, x: u32, y: u32) -> Weights {
        let (x, y) = (f64::from(x), f64::from(y));
        let (xs, ys) = ([x + 0.5, x + 1.5, x + 0.5, x + 1.5], [y + 0.5, y + 0.5, y + 1.5, y + 1.5]);
        let mut weights = [[0.0; 4]; 3];
        for (weights, [a, b, c]) in weights.iter_mut().zip(self.weights) {
            *weights = per_corner(|n| a * xs[n] + b * ys[n] + c);
        }
        weights
    }

    /// The window depths for these weights.
    #[inline(always)]
    pub fn depths(&self, weights: &Weights) -> [f32; 4] {
        let [a, b, c] = &self.positions;
        let level = a[2] / a[3];
        let depths = match level == b[2] / b[3] && level == c[2] / c[3] {
            true => [level; 4],
            false => weighted(weights, [a[2], b[2], c[2]]),
        };
        per_corner(|n| (depths[n] * 0.5 + 0.5) as f32)
    }
}
