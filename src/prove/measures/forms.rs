//! The form of a shape over a box of builds, from without and from within.

use crate::geometry::{Bore, Form, Pierced, cut, nominal_pieces};
use crate::lower::System;
use crate::math::{Expr, Tape, Taylor, Var};

/// A form over the box, and at its centre.
pub struct Forms {
    pub outer: Form<Taylor>,
    pub centre: Form<f64>,
    /// Where `outer` may hold more than the shape: a form that holds no more.
    pub inner: Option<Form<Taylor>>,
    /// How far `outer` may reach beyond the shape, where that is more than the resolution. So may `inner`.
    pub blur: f64,
    /// What it really is, if it has round holes.
    pub pierced: Option<Pierced>,
}

impl Forms {
    pub fn new(outer: Form<Taylor>, inner: Option<Form<Taylor>>) -> Self {
        Self { centre: outer.map(Taylor::centre), outer, inner, blur: 0.0, pierced: None }
    }

    /// For a form that is the shape, unless it has these bores after so many plain pieces.
    pub fn with_bores(outer: Form<Taylor>, plain: usize, bores: Vec<Bore<Taylor>>) -> Self {
        Self { pierced: (!bores.is_empty()).then(|| Pierced::new(&outer, plain, bores)), ..Self::new(outer, None) }
    }

    pub fn within(&self) -> Option<&Form<Taylor>> {
        self.inner.as_ref().or(self.pierced.as_ref().map(|it| &it.within))
    }
}

/// A polygon that tolerances reshape, and that is therefore cut anew in each box.
pub struct Ring {
    /// The x and y of each corner, after the two heights if it has any.
    pub tape: Tape,
    is_prism: bool,
    holes: Vec<usize>,
    nominal: Vec<Vec<usize>>,
}

impl Ring {
    pub fn new(system: &System, corners: &[[Expr; 2]], holes: &[usize], form: &Form<Expr>) -> Self {
        let heights = match form {
            Form::Solid(pieces) => {
                [pieces[0].points.first(), pieces[0].points.last()].iter().flatten().map(|it| it[2]).collect()
            }
            _ => Vec::new(),
        };
        let tape = Tape::new(&system.graph, &[&heights, corners.as_flattened()].concat());
        let drawn = tape.evaluate(|var| system.drawn[var.index()]);
        Self {
            nominal: nominal_pieces(drawn[heights.len()..].as_chunks().0, holes),
            holes: holes.to_vec(),
            is_prism: !heights.is_empty(),
            tape,
        }
    }

    pub fn forms(&self, load: impl Fn(Var) -> Taylor) -> Forms {
        let values = self.tape.evaluate(load);
        let (heights, corners) = values.as_chunks().0.split_at(usize::from(self.is_prism));
        let cut = cut(corners, &self.holes, heights.first(), &self.nominal);
        Forms::new(cut.outer, cut.inner)
    }
}
