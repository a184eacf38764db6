//! LLVM's bitstream container: nested blocks of records, each a code and a list of integers.

pub mod codes;
mod cursor;
mod encoding;
mod sink;

pub use cursor::{Block, BlockInfo, Cursor, Entry, Record};
pub use encoding::{decode_signed, encode_signed};
pub use sink::Sink;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signed_fields_survive_at_the_extremes() {
        for value in [0, 1, -1, i64::MAX, i64::MIN, i64::MIN + 1] {
            assert_eq!(decode_signed(encode_signed(value)), value);
        }
    }

    #[test]
    fn records_come_back_at_every_bit_offset() {
        let records: Vec<Vec<u64>> = (0..64).map(|shift| vec![1 << shift, u64::MAX >> shift, shift]).collect();
        let mut sink = Sink::default();
        sink.block(8, |sink| {
            for fields in &records {
                sink.record(7, fields);
            }
            sink.blob_record(9, &[5], b"blob!");
        });
        let bytes = sink.finish();
        let info = BlockInfo::default();
        let mut record = Record::default();
        let Ok(Entry::Block(block)) = Cursor::top_level(&bytes, 0).next(&mut record) else { panic!("no block") };
        let mut cursor = Cursor::enter(&bytes, block, &info);
        for fields in &records {
            assert!(cursor.next_record(&mut record).unwrap());
            assert_eq!((record.code, &record.fields), (7, fields));
        }
        assert!(cursor.next_record(&mut record).unwrap());
        assert_eq!((record.code, &record.fields[..], record.blob), (9, &[5][..], &b"blob!"[..]));
        assert!(!cursor.next_record(&mut record).unwrap());
    }
}
