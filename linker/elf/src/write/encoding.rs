//! Writes tables of fixed-size entries.

/// Fills `out` with values of one size.
pub fn put_all<T: object::Pod>(out: &mut [u8], values: impl IntoIterator<Item = T>) {
    for (place, value) in out.chunks_exact_mut(size_of::<T>()).zip(values) {
        place.copy_from_slice(object::pod::bytes_of(&value));
    }
}
