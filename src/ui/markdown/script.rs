//! Chinese, Japanese and Korean, whose text puts no space around punctuation, emphasis or an address.

/// Letters and punctuation alike, by whole Unicode blocks.
pub fn is_cjk(c: char) -> bool {
    matches!(c,
        '\u{1100}'..='\u{11ff}' // Hangul jamo
        | '\u{2e80}'..='\u{a4cf}' // radicals, punctuation, kana and ideographs
        | '\u{ac00}'..='\u{d7ff}' // Hangul
        | '\u{f900}'..='\u{faff}' // compatibility ideographs
        | '\u{fe10}'..='\u{fe1f}' | '\u{fe30}'..='\u{fe6f}' // vertical and small forms
        | '\u{ff00}'..='\u{ffef}' // full and half widths
        | '\u{20000}'..='\u{3ffff}' // rare ideographs
    )
}

/// With the quotes and dashes that Chinese shares with English.
pub fn is_cjk_punctuation(c: char) -> bool {
    is_cjk(c) && !c.is_alphanumeric() || matches!(c, '“' | '”' | '‘' | '’' | '…' | '—' | '·')
}
