package store

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"
)

// The search index is the table words. It is filled after a task is stored, in short steps, so a long text holds up
// no caller. Its rows are in order of blocks of 64 tasks, and within those of the pieces of their texts,
// so what one step writes lies in a few pages, however large the index is.

// A term is the key of a row.
type term struct {
	block, piece int64
	word         string
}

func (a term) compare(b term) int {
	return cmp.Or(cmp.Compare(a.block, b.block), cmp.Compare(a.piece, b.piece), strings.Compare(a.word, b.word))
}

func blockOf(seq int64) int64 { return seq >> 6 }
func bitOf(seq int64) int64   { return 1 << (seq & 63) }

// KeepIndexed adds new texts to the index until ctx ends, so that a search seldom has to.
func (s *Store) KeepIndexed(ctx context.Context) {
	for {
		moved, pause := s.Moved(), time.Second // many tasks in one step cost less
		if err := s.index(ctx); err != nil {
			pause = time.Minute // on a full disk, a prune needs the space more. A search reports the error
		}
		if !await(ctx, moved) {
			return
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
}

// index returns once every text that was stored before the call can be found.
func (s *Store) index(ctx context.Context) error {
	found, err := s.number("SELECT 1 FROM unindexed LIMIT 1")
	for behind := found != 0; err == nil && behind; {
		err = s.write(func(c *conn) (err error) {
			behind, err = c.indexSome()
			return err
		}, nil)
		if behind {
			time.Sleep(betweenSteps)
			err = cmp.Or(err, ctx.Err())
		}
	}
	return err
}

// indexSome does some milliseconds of work, and reports whether there may be more.
func (c *conn) indexSome() (more bool, err error) {
	const mostTerms, mostBytes, mostTexts = 4096, 512 << 10, 512
	terms := map[term]int64{}
	for texts, size := 0, 0; !more; texts++ {
		seq, piece, text, err := c.takeUnindexed()
		if err != nil {
			return false, err
		}
		if seq == 0 {
			break
		}
		for word := range wordsOf(text) {
			terms[term{blockOf(seq), piece, word}] |= bitOf(seq)
		}
		size += len(text)
		more = len(terms) >= mostTerms || size >= mostBytes || texts >= mostTexts
	}

	for _, t := range slices.SortedFunc(maps.Keys(terms), term.compare) {
		err := c.exec("INSERT INTO words VALUES (?, ?, ?, ?4) ON CONFLICT DO UPDATE SET tasks = tasks | ?4", t.block, t.piece, t.word, terms[t])
		if err != nil {
			return false, err
		}
	}
	return more, nil
}

// takeUnindexed returns the next stretch of text that the index lacks, and marks it as indexed. If there is none, seq is 0.
func (c *conn) takeUnindexed() (seq, piece int64, text string, err error) {
	var part, title string
	span := Span{Length: pieceSize / 4}
	err = c.each(func(r row) {
		seq, part, span.Offset, title = r.ColumnInt64(0), r.ColumnText(1), r.ColumnInt64(2), r.ColumnText(3)
	}, `SELECT task, part, start, (SELECT record ->> 'title' FROM tasks WHERE seq = task AND part = 'prompt' AND start = 0)
		FROM unindexed ORDER BY task, part LIMIT 1`)
	if err != nil || seq == 0 {
		return 0, 0, "", err
	}
	text, _, err = c.text(seq, Part(part), span)
	switch {
	case err != nil:
	case int64(len(text)) < span.Length:
		err = c.exec("DELETE FROM unindexed WHERE task = ? AND part = ?", seq, part)
	default:
		text = wholeWords(text)
		err = c.exec("UPDATE unindexed SET start = start + ? WHERE task = ? AND part = ?", len(text), seq, part)
	}
	return seq, span.Offset / pieceSize, title + " " + text, err
}

// searchBefore looks in the last block before this one, and returns it, or else -1, with the bits of its tasks that have all of the words.
func (c *conn) searchBefore(before int64, words []string) (block, bits int64, err error) {
	var lastPiece int64
	block = -1
	err = c.each(func(r row) {
		block, lastPiece, bits = r.ColumnInt64(0), r.ColumnInt64(1), -1
	}, "SELECT block, piece FROM words WHERE block < ? ORDER BY block DESC, piece DESC LIMIT 1", before)
	if err != nil {
		return 0, 0, err
	}
	for i := 0; i < len(words) && bits != 0; i++ {
		var having int64
		for piece := range lastPiece + 1 {
			tasks, err := c.number("SELECT tasks FROM words WHERE block = ? AND piece = ? AND word = ?", block, piece, words[i])
			if err != nil {
				return 0, 0, err
			}
			having |= tasks
		}
		bits &= having
	}
	return block, bits, nil
}

// deleteSomeWords looks at a few words of a block that has lost tasks, and deletes those that no other task has.
// A deleted task's bit may stay, since its seq is never used again.
func (c *conn) deleteSomeWords() (last bool, err error) {
	var from, to *term
	into := func(t **term) func(row) {
		return func(r row) { *t = &term{r.ColumnInt64(0), r.ColumnInt64(1), r.ColumnText(2)} }
	}
	err = c.each(into(&from), "SELECT block, piece, word FROM unswept ORDER BY block DESC LIMIT 1")
	if err != nil || from == nil {
		return true, err
	}
	const rest = " FROM words WHERE block = ?1 AND (piece, word) > (?2, ?3)"
	err = c.each(into(&to), "SELECT * FROM (SELECT block, piece, word"+rest+" ORDER BY piece, word LIMIT 128) ORDER BY piece DESC, word DESC LIMIT 1",
		from.block, from.piece, from.word)
	switch {
	case err != nil:
		return false, err
	case to == nil:
		return false, c.exec("DELETE FROM unswept WHERE block = ?", from.block)
	}

	err = c.exec("DELETE"+rest+` AND (piece, word) <= (?4, ?5)
		AND tasks & (SELECT coalesce(sum(1 << (seq & 63)), 0) FROM tasks WHERE seq BETWEEN ?1 * 64 AND ?1 * 64 + 63) = 0`,
		from.block, from.piece, from.word, to.piece, to.word)
	if err != nil {
		return false, err
	}
	return false, c.exec("UPDATE unswept SET piece = ?, word = ? WHERE block = ?", to.piece, to.word, to.block)
}
