#pragma once
#include <limpid/core/data_view.hpp>
#include <limpid/detail/meaning/labels.hpp>
#include <limpid/detail/onnx/layout.hpp>

namespace limpid::detail::onnx {

/// Turns rows of the model's columns into a tensor for each input.
class Feed {
 public:
  /// @throws InvalidArgument if a column's labels are missing, or do not suit its input.
  explicit Feed(Layout layout)
      : layout_(std::move(layout)), numbers_(layout_.schema.size()), missing_texts_(layout_.schema.size()) {
    require_labels();
    for (const Input& input : layout_.inputs) {
      // An input of one column takes the table's own values. A matrix takes codes, as any other model does.
      if (input.is_column() && !is_text(input.element)) read_labels_as_numbers(input.columns[0]);
    }
  }

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] std::string name(Index column) const { return files::in_quotes(layout_.schema.name(column)); }

  /// Settles what a text column gets for a missing value.
  void set_missing_text(Index column, const std::string& text) { missing_texts_[column] = text; }

  /// Returns tensors of `batch` rows, in which the last of `rows` fills what remains. A missing text that is not
  /// settled becomes `spelling`, or "" in a column that has that spelling as a label.
  /// @throws InvalidArgument for a value that its input cannot hold.
  [[nodiscard]] std::vector<Ort::Value> tensors(const DataView& rows, Index batch, const char* spelling) const {
    std::vector<Ort::Value> values;
    for (const Input& input : layout_.inputs) {
      std::vector<std::int64_t> shape = input.row_shape;
      if (layout_.has_batch_axis) shape.insert(shape.begin(), batch);
      Ort::Value& tensor = values.emplace_back(
          Ort::Value::CreateTensor(Ort::AllocatorWithDefaultOptions(), shape.data(), shape.size(), input.element));
      if (is_text(input.element)) {
        std::vector<const char*> texts(static_cast<std::size_t>(batch * input.columns.size()));
        fill(input, rows, batch, texts.data(), [&](double code, Index j) { return text_of(code, j, spelling); });
        tensor.FillStringTensor(texts.data(), texts.size());
      }
      with_number_type(input.element,
                       [&]<class T>(T) { fill_numbers(input, rows, batch, tensor.GetTensorMutableData<T>()); });
    }
    return values;
  }

 private:
  void require_labels() const {
    List<std::string> lacking;
    for (const Index j : text_columns_of(layout_)) {
      const Feature& feature = layout_.schema[j];
      if (feature.labels.empty()) lacking.push_back(layout_.schema.name(j));
      if (feature.hashed || feature.unseen == UnseenLabel::as_other) {
        fail(function, "the model needs the very text of the column ", name(j),
             ", so its labels cannot be `hashed` or have `UnseenLabel::as_other`");
      }
    }
    if (lacking.empty()) return;
    fail(function, "the model takes ", files::some_of(lacking),
         " as text, and its file does not tell the labels; give ",
         "them as `schema`, such as read_csv(\"train.csv\").schema, and name columns of digits in `categorical` there");
  }

  void read_labels_as_numbers(Index column) {
    for (const std::string& label : layout_.schema[column].labels) {
      std::optional<double> number = meaning::label_number(label);
      if (!number) number = meaning::truth_of(label);
      if (!number) {
        fail(function, "the model takes the column ", name(column), " as numbers, but the schema gives it the label ",
             files::in_quotes(label), "; if it was trained on the labels' positions, attach them with `described`");
      }
      numbers_[column].push_back(*number);
    }
  }

  template <class T, class Convert>
  static void fill(const Input& input, const DataView& rows, Index batch, T* out, const Convert& convert) {
    rows.visit([&](const auto& value) {
      for (Index i = 0; i < batch; ++i) {
        const Index row = std::min(i, rows.rows() - 1);
        for (const Index j : input.columns) *out++ = convert(value(row, j), j);
      }
    });
  }

  template <class T>
  void fill_numbers(const Input& input, const DataView& rows, Index batch, T* out) const {
    const bool has_labels = input.is_column() && !numbers_.empty() && !numbers_[input.columns[0]].empty();
    const Range range = whole_range(input.element).value_or(Range{});
    fill(input, rows, batch, out, [&](double value, Index j) {
      if (has_labels && !std::isnan(value)) value = numbers_[j][checked_code(value, j)];
      if constexpr (std::is_integral_v<T>) require_whole(value, j, range);
      if constexpr (std::is_arithmetic_v<T>) {
        return static_cast<T>(value);
      } else {
        return T(static_cast<float>(value));
      }
    });
  }

  void require_whole(double value, Index column, const Range& range) const {
    if (value >= range.lower && value <= range.upper && value == std::floor(value)) return;
    if (std::isnan(value)) {
      fail(function, "the column ", name(column), " has a missing value, which the model's input of ",
           range.upper == 1 ? "booleans" : "integers", " cannot hold; fill it in, or export the column as float");
    }
    fail(function, "the column ", name(column), " holds ", value, ", but the model takes it as whole numbers from ",
         range.lower, " to ", range.upper);
  }

  [[nodiscard]] Index checked_code(double code, Index column) const {
    const Index labels = layout_.schema[column].labels.size();
    if (!is_code(code, labels)) {
      fail(function, "the column ", name(column), " holds ", code, ", which is the code of none of its ", labels,
           " labels; read every table with the model, as in read_csv(path, model)");
    }
    return static_cast<Index>(code);
  }

  [[nodiscard]] const char* text_of(double code, Index column, const char* spelling) const {
    if (!std::isnan(code)) return layout_.schema[column].labels[checked_code(code, column)].c_str();
    if (missing_texts_[column]) return missing_texts_[column]->c_str();
    return layout_.schema.find_label(column, spelling) < 0 ? spelling : "";
  }

  Layout layout_;
  List<List<double>> numbers_;  // For a column of numbers that has labels, the number of each label.
  List<std::optional<std::string>> missing_texts_;
};

}  // namespace limpid::detail::onnx
