#pragma once
#include <limpid/detail/simd/pick.hpp>
#include <limpid/detail/tree_shap/pieces.hpp>

// Looks one row up in all the tables. Where a batch has rows in the lanes, this has the bytes of the pieces' patterns.
//
// Each such byte has a *chain*: all the steps that set its bits, those of the piece's ancestors included, so that no
// byte waits for another. A *gang* is 32 chains that advance together, one *rung* at a time. It has its own copy of the
// codes that it tests, which is short enough for shuffles however many features the model has. Where the model has
// few, all gangs share one copy.
//
// So that a long path is not repeated for every piece on it, a chain starts afresh after a number of steps. The bits of
// the part before are then *joined* to it afterwards.
//
// Neighbouring pieces have the same ancestors, so their lines start with the same columns. Those lanes are *carried*
// from line to line in a register, and only the last of a run is *credited* to its column. That halves the additions.
namespace limpid::detail::tree_shap {

/// This many rows share each strip and each credit, and wait for their lines together.
inline constexpr Index rows_together = 2;

struct RowLookUpScratch {
  simd::Scratch<std::uint8_t> bytes;
  simd::Scratch<double> carried;
  simd::Scratch<double> sums;
};

LIMPID_DEFERRED
class RowLookUp {
 public:
  RowLookUp() = default;

  /// `columns` is the number of columns of sums.
  RowLookUp(const Pieces<>& all, Index columns) : width_(all.width), columns_(columns) {
    List<Tail> tails(all.steps.size() + 1);  // Number 0 stands for no step, and number s + 1 ends with step s.
    List<Index> tail_in_plane(all.planes);
    List<Strip> first_strips;
    add_chain(all, tails, 0);  // This is the `empty_chain`.
    for (const Piece& piece : all.pieces) {
      for (Index step = piece.first_step; step < piece.last_step; ++step) {
        const Index before = tail_in_plane[all.steps[step].from];
        if (tails[before].steps == longest_chain && tails[before].chain == empty_chain) {
          tails[before].chain = add_chain(all, tails, before);
        }
        tails[step + 1] = {.before = before, .steps = tails[before].steps % longest_chain + 1};
        tail_in_plane[all.steps[step].to] = step + 1;
      }
      const std::uint32_t low = add_chain(all, tails, tail_in_plane[piece.planes.low]);
      const bool has_two_bytes = piece.bits > plane_bits;
      const std::uint32_t high = has_two_bytes ? add_chain(all, tails, tail_in_plane[piece.planes.high]) : empty_chain;
      first_strips.push_back({.start = static_cast<std::uint32_t>(piece.table), .low = low, .high = high});
    }
    pad_sources();
    list_credits(list_strips(all, first_strips));
    strips_.resize(strips_.size() + lines_ahead);
  }

  /// Adds the values of the block's rows to its sums. A row gets the same bits alone and beside another.
  void add(const Pieces<>& all, const double* tables, const Block& block, simd::Simd simd,
           RowLookUpScratch& scratch) const {
    Index first = 0;
    for (; first + rows_together <= block.rows.rows(); first += rows_together) {
      add_rows<rows_together>(all, tables, block, first, simd, scratch);
    }
    for (; first < block.rows.rows(); ++first) add_rows<1>(all, tables, block, first, simd, scratch);
  }

 private:
  static constexpr Index lanes = 32;  // They fill an AVX2 register. Wider shuffles would need more banks for each.
  static constexpr Index most_gang_codes = 256;   // A byte must number them.
  static constexpr Index most_shared_codes = 64;  // More banks would cost a gang more than its own copy does.
  static constexpr Index longest_chain = 16;      // A gang takes as long as its longest, and few need a join with this.
  static constexpr std::uint32_t empty_chain = 0;
  static constexpr Index most_width = doubles_in(simd::Simd::avx512);
  static constexpr Index lines_per_stretch = 32;  // Crediting these takes about as long as fetching the next.
  static constexpr Index lines_ahead = 32;        // More hide more of the wait, until the CPU can track no more loads.
  static constexpr Index most_carried = lines_per_stretch * most_width;
  static_assert(longest_chain <= most_gang_codes, "any chain must fit an empty gang");

  /// One step of each chain of a gang, with the members of `PatternStep`. A lane of zeros sets no bit.
  struct Rung {
    using Bytes = std::array<std::uint8_t, lanes>;
    Bytes code{};  // The position among the gang's codes.
    Bytes add{};
    Bytes mask{};
    Bytes limit{};
    Bytes if_left{};
    Bytes if_right{};
  };

  /// The steps that lead up to one step, since their chain last started afresh.
  struct Tail {
    Index before = 0;  // The tail without the last step, or that of the part before.
    Index steps = 0;
    std::uint32_t chain = empty_chain;  // It is set once a later part needs this one.
  };

  struct Join {
    std::uint32_t chain;
    std::uint32_t earlier;
  };

  struct Gang {
    Index first_rung = 0;
    Index rungs = 0;
    Index first_code = 0;  // A position in `sources_`.
    Index codes = 0;
    Index chains = 0;
  };

  struct Strip {
    std::uint32_t start;  // Its first line among the tables, in doubles.
    std::uint32_t low;    // The chains of its pattern's two bytes.
    std::uint32_t high;
  };

  struct Credit {
    std::uint32_t from;  // A lane among the lines of its stretch.
    std::uint32_t to;    // A partial sum.
  };

  struct LineJob {
    const RowLookUp& self;
    const double* tables;
    const std::uint8_t* patterns;  // They come row after row, and so does the next.
    double* carried;
    double* partial;  // The rows' sums lie side by side.

    /// Returns a row's line in a strip, and starts to fetch it.
    [[nodiscard]] LIMPID_INLINE const double* ask_for(const Strip& strip, const std::uint8_t* own, Index width) const {
      const double* const line = tables + strip.start + (own[strip.low] + (own[strip.high] << plane_bits)) * width;
      simd::prefetch(line, 0);
      return line;
    }
  };

  template <std::size_t Rows>
  struct AddLines {
    const LineJob& shared;

    template <std::size_t Bytes>
    LIMPID_INLINE void run() const {
      using P = simd::Doubles<Bytes>;
      const LineJob job = shared;  // The compiler need not load a local copy again after each store.
      const RowLookUp& self = job.self;
      assert(P::size == self.width_ && "a line is one register");
      static constexpr std::array<double, 2 * most_width> ones_then_zeros{1, 1, 1, 1, 1, 1, 1, 1};
      const double* const zeros = ones_then_zeros.data() + most_width;
      const std::uint8_t* const carried_lanes = self.carried_lanes_.data();
      const Credit* credit = self.credits_.data();
      const Strip* const strips = self.strips_.data();
      const Index count = self.strips_.size() - lines_ahead;
      std::array<const std::uint8_t*, Rows> patterns;
      std::array<P, Rows> carry;
      std::array<std::array<const double*, lines_ahead>, Rows> asked;  // Lines are found while others are on their way.
      LIMPID_UNROLL
      for (std::size_t row = 0; row < Rows; ++row) {
        patterns[row] = job.patterns + static_cast<Index>(row) * self.chains();
        carry[row] = P::zero();
        for (std::size_t i = 0; i < lines_ahead; ++i) asked[row][i] = job.ask_for(strips[i], patterns[row], P::size);
      }
      Index line = 0;
      for (const Index credits_end : self.stretch_ends_) {
        const Index last = std::min(line + lines_per_stretch, count);
        for (double* out = job.carried; line < last; ++line, out += P::size) {
          const Strip ahead = strips[line + lines_ahead];
          const P is_carried = P::load(zeros - carried_lanes[line]);
          LIMPID_UNROLL
          for (std::size_t row = 0; row < Rows; ++row) {
            const double*& place = asked[row][static_cast<std::size_t>(line) % lines_ahead];
            carry[row] = multiply_add(carry[row], is_carried, P::load(place));
            carry[row].store(out + row * most_carried);
            place = job.ask_for(ahead, patterns[row], P::size);
          }
        }
        for (const Credit* const end = self.credits_.data() + credits_end; credit != end; ++credit) {
          std::array<double, Rows> gains;
          LIMPID_UNROLL
          for (std::size_t row = 0; row < Rows; ++row) gains[row] = job.carried[credit->from + row * most_carried];
          double* const sums = job.partial + credit->to * Rows;
          LIMPID_UNROLL
          for (std::size_t row = 0; row < Rows; ++row) sums[row] += gains[row];
        }
      }
    }
  };

  struct FormPatterns {
    const RowLookUp& self;
    const std::uint8_t* codes;
    std::uint8_t* out;

    template <std::size_t Bytes>
    LIMPID_INLINE void run() const {
      constexpr std::size_t size = std::min<std::size_t>(Bytes, lanes);
      using Unsigned = simd::Pack<std::uint8_t, size>;
      using Signed = trees::Codes<size>;
      std::uint8_t* next = out;
      for (const Gang& gang : self.gangs_) {
        const Index banks = ceil_div(gang.codes, simd::bank_bytes);
        const Rung* const rungs = self.rungs_.data() + gang.first_rung;
        for (std::size_t lane = 0; lane < lanes; lane += size, next += size) {
          Signed bits = Signed::zero();
          for (const Rung& rung : std::span(rungs, rungs + gang.rungs)) {
            const Unsigned code = simd::pick<size>(codes + gang.first_code, banks, &rung.code[lane]);
            const Unsigned compared = (code + Unsigned::load(&rung.add[lane])) & Unsigned::load(&rung.mask[lane]);
            bits = bits | if_greater(compared.template as<Signed>(), Signed::load(&rung.limit[lane]),
                                     Signed::load(&rung.if_right[lane]), Signed::load(&rung.if_left[lane]));
          }
          bits.template as<Unsigned>().store(next);
        }
      }
    }
  };

  [[nodiscard]] Index chains() const { return gangs_.size() * lanes; }

  template <Index Rows>
  void add_rows(const Pieces<>& all, const double* tables, const Block& block, Index first, simd::Simd simd,
                RowLookUpScratch& scratch) const {
    const LineJob job{.self = *this,
                      .tables = tables,
                      .patterns = form_patterns<Rows>(all, block.rows.slice(first, Rows), simd, scratch),
                      .carried = scratch.carried.reserve(Rows * most_carried),
                      .partial = scratch.sums.zeros(columns_ * sets_ * Rows)};
    simd::dispatch(simd, AddLines<std::size_t{Rows}>{job});
    for (Index row = 0; row < Rows; ++row) {
      for (Index column = discard_column + 1; column < columns_; ++column) {
        double sum = 0;
        for (Index set = 0; set < sets_; ++set) sum += job.partial[(column * sets_ + set) * Rows + row];
        block.sums[column * block.stride + first + row] += sum;
      }
    }
  }

  /// Returns the byte of every chain, row after row.
  template <Index Rows>
  [[nodiscard]] const std::uint8_t* form_patterns(const Pieces<>& all, const DataView& rows, simd::Simd simd,
                                                  RowLookUpScratch& scratch) const {
    std::uint8_t* const codes = scratch.bytes.reserve((all.coder.columns() + chains()) * Rows + sources_.size());
    std::uint8_t* const copies = codes + all.coder.columns() * Rows;
    std::uint8_t* const patterns = copies + sources_.size();
    all.coder.encode(rows, codes, Rows);
    for (Index row = 0; row < Rows; ++row) {
      std::uint8_t* copy = copies;
      for (const std::int32_t source : sources_) *copy++ = codes[source * Rows + row];
      std::uint8_t* const own = patterns + row * chains();
      simd::dispatch(std::min(simd, simd::Simd::avx2), FormPatterns{.self = *this, .codes = copies, .out = own});
      for (const Join& join : joins_) own[join.chain] |= own[join.earlier];
    }
    return patterns;
  }

  /// Makes the last gang's codes end with a whole bank.
  void pad_sources() { sources_.resize(round_up(sources_.size(), simd::bank_bytes)); }

  /// Gives a tail's steps a lane of the last gang or of a new one, and returns that lane's number among all gangs'.
  std::uint32_t add_chain(const Pieces<>& all, const List<Tail>& tails, Index tail) {
    const Index steps = tails[tail].steps;
    if (gangs_.empty() || gangs_.back().chains == lanes || gangs_.back().codes + steps > most_gang_codes) {
      if (all.coder.columns() <= most_shared_codes) {
        gangs_.push_back({.first_rung = rungs_.size(), .codes = sources_.size()});
      } else {
        pad_sources();
        gangs_.push_back({.first_rung = rungs_.size(), .first_code = sources_.size()});
      }
    }
    Gang& gang = gangs_.back();
    const Index lane = gang.chains++;
    gang.rungs = std::max(gang.rungs, steps);
    rungs_.resize(gang.first_rung + gang.rungs);
    for (Index i = 0; i < steps; ++i, tail = tails[tail].before) {
      const PatternStep& step = all.steps[tail - 1];
      const auto codes = sources_.begin() + gang.first_code;
      const Index code = std::find(codes, sources_.end(), step.test.column) - codes;
      if (code == gang.codes) {
        sources_.push_back(step.test.column);
        ++gang.codes;
      }
      Rung& rung = rungs_[gang.first_rung + i];
      const auto at = static_cast<std::size_t>(lane);
      rung.code[at] = static_cast<std::uint8_t>(code);
      rung.add[at] = step.test.add.byte();
      rung.mask[at] = step.test.mask.byte();
      rung.limit[at] = step.test.limit.byte();
      rung.if_left[at] = step.if_left.byte();
      rung.if_right[at] = step.if_right.byte();
    }
    const auto chain = static_cast<std::uint32_t>((gangs_.size() - 1) * lanes + lane);
    if (tail != 0) joins_.push_back({.chain = chain, .earlier = tails[tail].chain});
    return chain;
  }

  /// Lists the first strips of all pieces, then their second ones, and so on. Returns the entries of each.
  List<const LineEntry*> list_strips(const Pieces<>& all, const List<Strip>& first_strips) {
    List<const LineEntry*> entries;
    for (Index number = 0; number * width_ < max_table_bits; ++number) {
      for (Index i = 0; i < all.pieces.size(); ++i) {
        const Piece& piece = all.pieces[i];
        if (number >= piece.strips) continue;
        strips_.push_back(first_strips[i]);
        strips_.back().start += static_cast<std::uint32_t>((number * width_) << piece.bits);
        entries.push_back(&all.entries[piece.first_entry + number * width_]);
      }
    }
    assert(strips_.size() * width_ == all.entries.size() && "a piece has no pairs, and no more players than bits");
    return entries;
  }

  /// Finds the lanes to carry and to credit. Credits take turns among several sets of partial sums, since those of an
  /// important player would otherwise wait for each other.
  void list_credits(const List<const LineEntry*>& entries) {
    constexpr Index most_sets = 4;
    constexpr Index least_lines_per_column = 4;  // With fewer, clearing and adding the sets costs more than it saves.
    sets_ = entries.size() >= least_lines_per_column * columns_ ? most_sets : 1;
    List<Index> turns(columns_);
    carried_lanes_.push_back(0);
    for (Index line = 0; line < entries.size(); ++line) {
      const bool is_last = line + 1 == entries.size();
      Index lane = 0;
      while (!is_last && lane < width_ && entries[line][lane].column == entries[line + 1][lane].column) ++lane;
      carried_lanes_.push_back(static_cast<std::uint8_t>(lane));
      for (; lane < width_; ++lane) {
        const Index column = entries[line][lane].column;
        if (column == discard_column) continue;
        credits_.push_back({.from = static_cast<std::uint32_t>(line % lines_per_stretch * width_ + lane),
                            .to = static_cast<std::uint32_t>(column * sets_ + turns[column]++ % sets_)});
      }
      if (is_last || (line + 1) % lines_per_stretch == 0) stretch_ends_.push_back(credits_.size());
    }
  }

  Index width_ = 0;  // The doubles in a line.
  Index columns_ = 0;
  Index sets_ = 1;
  List<Gang> gangs_;
  List<Rung> rungs_;
  List<std::int32_t> sources_;        // For each code of each gang, the coder's column that it copies.
  List<Join> joins_;                  // An earlier part is complete before it is joined to a later one.
  List<Strip> strips_;                // The last `lines_ahead` are only there to be asked for.
  List<std::uint8_t> carried_lanes_;  // For each strip, how many of its first lanes continue those of the one before.
  List<Credit> credits_;
  List<Index> stretch_ends_;  // For each stretch of lines, where its credits end.
};

}  // namespace limpid::detail::tree_shap
