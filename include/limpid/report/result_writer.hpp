#pragma once
#include <functional>
#include <limpid/report/results.hpp>
#include <memory>
#include <optional>

namespace limpid {

namespace detail::results {
LIMPID_DEFERRED
class Stream;
}  // namespace detail::results

/// The kinds of document that a `ResultWriter` makes.
enum class ResultFormat {
  text,  ///< Aligned and rounded for people, as `<<` prints.
  json,  ///< As `to_json` gives it.
  csv,   ///< As `to_csv` gives it.
};

/// An option that does not apply to the format, or to the results that are added, is an error.
struct ResultWriterOptions {
  ResultFormat format = ResultFormat::text;  ///< It decides which of the other options apply.

  /// How many threads turn a block's numbers into text, which can take longer than computing them. 0 asks for every
  /// core. The document is the same on any number.
  int threads = 1;

  /// For the text of a result by rows: how many features, and how many pairs, each row lists. It is 10 by default.
  std::optional<Index> top{};

  /// For lists: what the number of an entry is called, in place of "entry". "row" suits one result for each case.
  std::string entry_name{};

  /// For JSON: begins a new line for each row and ends the document with a line break, for tools that read lines.
  bool line_per_row = false;

  /// For JSON: writes keys of your own, which follow "type".
  std::function<void(JsonWriter&)> more_keys{};
};

/// Saves results that are computed block by block as one document, in memory that does not grow with their number.
///
///     limpid::ResultWriter writer(file, {.format = limpid::ResultFormat::json});
///     while (reader.read(block, 10'000)) writer.add(explainer.explain(block.data));
///     writer.finish();
///
/// | What is added | The document |
/// | --- | --- |
/// | `ShapValues`, `ShapInteractions` or another result with `by_row` | One such result, with the rows of all blocks |
/// | `ResultList`s, or single results of any other type | One list, with all the entries |
///
/// Its JSON and CSV are, byte for byte, what `to_json` and `to_csv` give for that whole. The whole has the first
/// block's `about`, with the `model_rows` of all. Its text has every row, also where `<<` would print an overview.
///
/// Where JSON has several lists by row, such as values and standard errors, all but the first wait in temporary files.
/// A writer serves one thread at a time. A document is incomplete until `finish` returns, and stays so after any
/// exception; `OutputFile` keeps an incomplete one from replacing a file.
class ResultWriter {
 public:
  /// Receives the document piece by piece, in order, on the thread that called the writer.
  using Sink = std::function<void(std::string_view piece)>;

  /// Hands the document to a function of your own, such as one that sends it over a network.
  /// @throws InvalidArgument if an option is out of range or does not apply to the format.
  LIMPID_ENTRY
  explicit ResultWriter(Sink sink, const ResultWriterOptions& options = {});

  /// Writes to a stream, which must outlive the writer. `add` and `finish` throw `FileError` once the stream fails.
  LIMPID_ENTRY
  explicit ResultWriter(std::ostream& out, const ResultWriterOptions& options = {});

  ResultWriter(const ResultWriter&) = delete;
  ResultWriter& operator=(const ResultWriter&) = delete;
  ResultWriter(ResultWriter&&) = default;
  ResultWriter& operator=(ResultWriter&&) = default;
  ~ResultWriter() = default;

  /// Writes the next block. With the `data` that it explains, text shows each feature's value too.
  /// @throws InvalidArgument if the block does not fit those before it, such as by another type, method or features, or
  /// after `finish`; and FileError if a temporary file fails.
  template <Result R>
  void add(const R& result, const DataView& data = {}) {
    if constexpr (detail::results::check_savable<R>()) {
      using Traits = ResultTraits<R>;
      constexpr bool has_rows = detail::results::HasRows<R>;
      const RowOptions options = row_options(!has_rows || detail::results::is_list<R>, data);
      if constexpr (has_rows) {
        const auto write_shared_keys = [&]([[maybe_unused]] JsonWriter& json) {
          if constexpr (detail::results::HasJsonKeys<R>) Traits::write_json(json, result);
        };
        add_block(Traits::type, result.about, Traits::by_row(result, options), write_shared_keys);
      } else {
        add_block(Traits::type, {}, detail::results::entries_layout(&result, 1, options.entry_name), {});
      }
    }
  }

  /// Gives the next row or entry this number, and those after it the following ones. They count from 0 otherwise. This
  /// is for a shard or a selection of the data.
  LIMPID_ENTRY
  void number_from(Index number);

  /// Completes the document, and flushes a stream.
  /// @throws InvalidArgument if nothing was added, not even an empty block, or if it is called twice.
  LIMPID_ENTRY
  void finish();

 private:
  LIMPID_ENTRY
  [[nodiscard]] RowOptions row_options(bool is_list, const DataView& data) const;

  LIMPID_ENTRY
  void add_block(std::string_view type, const About& about, const RowLayout& layout,
                 const std::function<void(JsonWriter&)>& write_shared_keys);

  std::shared_ptr<detail::results::Stream<>> inside_;
};

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/results/result_writer_impl.hpp>
#endif
