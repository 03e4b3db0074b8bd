#pragma once
#include <array>
#include <string>
#include <string_view>

// The library's errors name its functions and options. The program's users know only its command line.
namespace explain {

inline void replace_all(std::string& text, std::string_view old_words, std::string_view new_words) {
  for (auto at = text.find(old_words); at != std::string::npos; at = text.find(old_words, at + new_words.size())) {
    text.replace(at, old_words.size(), new_words);
  }
}

/// Returns a message of the library without its function's name, and with the program's options for the library's.
inline std::string in_command_line_words(std::string message) {
  struct Rewording {
    std::string_view from;
    std::string_view to;
  };
  // They apply in this order, so a phrase comes before the option that it holds.
  constexpr auto rewordings = std::to_array<Rewording>({
      {"the option `", "`"},
      {"describe the model with Task::", "give --task "},
      {"describe the model with its `", "give `"},
      {"describe it with its `", "give `"},
      {"describe its `unit` as OutputUnit::", "give --unit "},
      {"as OutputUnit::", "--unit "},
      {"the budget of ", "a --budget of "},
      {"make the model with more columns the first", "give the model that reads more as --model"},
      {"name a metric", "--metric"},
      {"give them as `queries`", "name their column with --query"},
      {"give one as `", "give `"},
      {"set `has_header`", "give --header or --no-header"},
      {"set `", "give `"},
      {"load the model with `", "give `"},
      {"pass a background", "give --background FILE or --sample N"},
      {"in a schema", "in a --schema file"},
      {", or the class's position as a number",
       " or --label, or else go by output: --output K, --adverse higher or lower"},
      {"use Scale::margin, or give one", "use --scale margin, or give --background"},
      {"use shap_values, kernel_shap or TreeShap, or let fewer features play", "use --method tree or kernel"},
      {"or shap_values", "or --method kernel"},
      {"kernel_shap", "--method kernel"},
      {"exact_shap", "--method exact"},
      {"permutation_shap", "--method permutation"},
      {"partition_shap", "--method partition"},
      {"give `hierarchy`, such as correlation_hierarchy(correlations(data))", "give a larger --background"},
      {"`output` which of", "--onnx-output which of"},
      {"; give rows that it takes as `sample`", ""},
      {"a `sample` with", "--data that begins with"},
      {"attach them with `described`", "put the positions in the table"},
      {"the share is", "--around is"},
      {"ask about margin() instead", "give --scale margin"},
      {"largest_effect", "the command largest-effect"},
      {"unless the schema says `ordered`", "unless a --schema file says \"ordered\""},
      {"Scale::", "--scale "},
      {"`adverse_class`", "--adverse CLASS"},
      {"`adverse`", "--adverse"},
      {"`allow_all_unseen`", "--allow-all-unseen"},
      {"`background`", "--background"},
      {"`budget`", "--budget"},
      {"`cases`", "--rows"},
      {"`change_cost`", "--change-cost"},
      {"change_cost", "--change-cost"},
      {"`classes`", "--classes"},
      {"`coalitions`", "--coalitions"},
      {"`codes`", "--codes"},
      {"`conditional_bins`", "--conditional"},
      {"`cutoff`", "--cutoff"},
      {"`effort`", "--effort"},
      {"`extra`", "--by"},
      {"`first_index`", "--first-index"},
      {"`fixed`", "--fixed"},
      {"`has_header`", "--header or --no-header"},
      {"`label`", "--label"},
      {"`label_weights`", "--label-weights yes or no"},
      {"`max_changes`", "--max-changes"},
      {"`missing_text`", "--missing-text"},
      {"`missing_value`", "--missing"},
      {"`output`", "--output"},
      {"`queries`", "--query"},
      {"`range`", "--range"},
      {"`rounds`", "--rounds"},
      {"`samples`", "--samples"},
      {"`target_class`", "--class"},
      {"target_class", "--class"},
      {"`task`", "--task"},
      {"`top`", "--top"},
      {"`unit`", "--unit"},
      {"`weights`", "--weight"},
  });
  if (const std::size_t end = message.find(": "); message.starts_with("limpid::") && end != std::string::npos) {
    message.erase(0, end + 2);
  }
  for (const Rewording& rewording : rewordings) replace_all(message, rewording.from, rewording.to);
  return message;
}

}  // namespace explain
