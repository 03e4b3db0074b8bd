#pragma once
#include <limpid/detail/onnx/session.hpp>

// The types of elements, and the runtime's values as numbers and texts.
namespace limpid::detail::onnx {

template <class T, class Use>
bool use_if_is(Element element, const Use& use) {
  if (element != Ort::TypeToTensorType<T>::type) return false;
  use(T{});
  return true;
}

template <class... Types, class Use>
bool use_one_of(Element element, const Use& use) {
  return (use_if_is<Types>(element, use) || ...);
}

/// Calls `use` with a value of the element's C++ type. Returns false, without a call, if that is no type of numbers.
template <class Use>
bool with_number_type(Element element, const Use& use) {
  return use_one_of<float, double, Ort::Float16_t, std::int64_t, std::int32_t, std::int16_t, std::int8_t, std::uint64_t,
                    std::uint32_t, std::uint16_t, std::uint8_t, bool>(element, use);
}

[[nodiscard]] inline bool is_text(Element element) { return element == ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING; }

[[nodiscard]] inline bool is_number(Element element) {
  return with_number_type(element, [](auto) {});
}

/// Returns the values that a type of integers can hold, and nothing for another type.
[[nodiscard]] inline std::optional<Range> whole_range(Element element) {
  std::optional<Range> range;
  with_number_type(element, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      // The largest 64-bit integers round up to a double that they cannot hold.
      const double beyond = std::ldexp(1.0, std::numeric_limits<T>::digits);
      range = {static_cast<double>(std::numeric_limits<T>::min()), std::floor(std::nextafter(beyond, 0))};
    }
  });
  return range;
}

[[nodiscard]] inline bool is_real(Element element) { return is_number(element) && !whole_range(element); }

/// Returns the distance from 1 to the next value of a type of real numbers, and 0 for another type.
[[nodiscard]] inline double epsilon_of(Element element) {
  constexpr double half_precision = 0x1p-10;
  if (element == ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16) return half_precision;
  if (element == ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT) return std::numeric_limits<float>::epsilon();
  return element == ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE ? std::numeric_limits<double>::epsilon() : 0;
}

/// Appends all the numbers of a tensor.
inline void append_numbers(const Ort::Value& tensor, List<double>& numbers) {
  const Ort::TensorTypeAndShapeInfo info = tensor.GetTensorTypeAndShapeInfo();
  const std::size_t count = info.GetElementCount();
  with_number_type(info.GetElementType(), [&]<class T>(T) {
    for (const T value : std::span(tensor.GetTensorData<T>(), count)) {
      if constexpr (std::is_arithmetic_v<T>) {
        numbers.push_back(static_cast<double>(value));
      } else {
        numbers.push_back(value.ToFloat());
      }
    }
  });
}

/// Returns the elements of a tensor as the labels of classes.
[[nodiscard]] inline List<std::string> labels_in(const Ort::Value& tensor) {
  const Ort::TensorTypeAndShapeInfo info = tensor.GetTensorTypeAndShapeInfo();
  List<std::string> labels;
  if (is_text(info.GetElementType())) {
    for (std::size_t i = 0; i < info.GetElementCount(); ++i) labels.push_back(tensor.GetStringTensorElement(i));
  }
  with_number_type(info.GetElementType(), [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      for (const T value : std::span(tensor.GetTensorData<T>(), info.GetElementCount())) {
        labels.push_back(concat(+value));
      }
    }
  });
  return labels;
}

/// The runtime presents a map as two tensors, both in the order of the keys.
inline constexpr int map_keys = 0;
inline constexpr int map_values = 1;

/// Returns one item of a sequence, or one half of a map.
[[nodiscard]] inline Ort::Value item_of(const Ort::Value& value, int position) {
  return value.GetValue(position, Ort::AllocatorWithDefaultOptions());
}

/// Appends an output's numbers to `parts`, as a list for each of its tensors. The maps of all rows count as one tensor.
inline void append_parts(const Ort::Value& value, Form form, List<List<double>>& parts) {
  if (form == Form::tensor) return append_numbers(value, parts.emplace_back());
  const auto items = static_cast<int>(value.GetCount());
  if (form == Form::maps) parts.emplace_back();
  for (int i = 0; i < items; ++i) {
    if (form == Form::maps) {
      append_numbers(item_of(item_of(value, i), map_values), parts.back());
    } else {
      append_numbers(item_of(value, i), parts.emplace_back());
    }
  }
}

}  // namespace limpid::detail::onnx
