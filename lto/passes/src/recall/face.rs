//! A global's *face*: all that a query can learn of it without opening its body.

use super::sight::Past;
use crate::program::{Facts, Program};
use ingot_bitcode::ir::GlobalId;
use ingot_bitcode::stable::{Encoder, Fingerprint};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// No fingerprint is zero.
const UNKNOWN: u64 = 0;

impl Program<'_> {
    /// A writer whose bytes may go into a note, if this link keeps any.
    pub(crate) fn encoder(&self) -> Encoder<'_> {
        Encoder::new(self.context, self.notebook.map(|notebook| &notebook.fingerprints))
    }

    /// Lasts until [`Self::forget_face`].
    #[inline]
    pub(crate) fn face(&self, id: GlobalId) -> Fingerprint {
        let known = &self.faces[id.index()];
        if known.load(Relaxed) == UNKNOWN {
            known.store(self.fingerprint_face(id).0, Relaxed);
        }
        debug_assert_eq!(
            known.load(Relaxed),
            self.fingerprint_face(id).0,
            "a global changed behind the program's back"
        );
        Fingerprint(known.load(Relaxed))
    }

    /// Must come before any change to a global or its facts.
    pub(crate) fn forget_face(&mut self, id: GlobalId) {
        if let Some(face) = self.faces.get_mut(id.index()) {
            *face.get_mut() = UNKNOWN;
            self.facts[id.index()].memo.state.take();
        }
    }

    fn fingerprint_face(&self, id: GlobalId) -> Fingerprint {
        #[rustfmt::skip]
        let Facts {
            live, origin, root, used, exact, was_local, was_odr, pinned, immutable, reshaped, new_signature, heat,
            intrinsic, inlining, is_confined, is_isolated, is_direct_unless_pic, environment,
            // These and the position in `origin` change with every edit. A query gets them only through its input.
            activity: _, has_news: _, literal: _, memo: _,
        } = &self.facts[id.index()];
        let mut out = self.encoder();
        out.put(&id).global(&self.module[id]).put(&self.sources[origin.0 as usize].identity);
        out.put(&[live, root, exact, was_local, was_odr, pinned, immutable, reshaped, new_signature].map(|flag| *flag));
        out.put(&used.map(|list| list as u8)).put(&(*heat as u8)).put(&intrinsic.map(|it| it as u8));
        out.put(&[*is_confined, *is_isolated, *is_direct_unless_pic]).put(environment).put(inlining).fingerprint()
    }

    /// One fingerprint for the faces of some globals, in whatever order.
    pub(super) fn faces(&self, ids: impl Iterator<Item = GlobalId>) -> Fingerprint {
        Fingerprint(ids.fold(0, |sum, id| self.face(id).0.wrapping_add(sum)))
    }

    pub(super) fn remember(&self, id: GlobalId) -> Past {
        let facts = &self.facts[id.index()];
        let state = facts.memo.state.get_or_init(|| Arc::new((self.module[id].clone(), facts.clone())));
        Past { state: state.clone(), edition: None }
    }
}
