// Instantiates a template kernel for every choice of arguments that its ASCENDC_TPL_SEL allows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace foothill::ascendc {

// What one parameter may be.
struct AllowedValues {
  constexpr AllowedValues() = default;
  template <class... Numbers>
  constexpr AllowedValues(const char* parameter, int form, Numbers... numbers) : name(parameter) {
    const uint64_t given[] = {static_cast<uint64_t>(numbers)...};
    size_t next = 0;
    if (form != ASCENDC_TPL_UI_LIST) {
      for (next = 1; next < 1 + 2 * given[0]; next += 2) {
        for (uint64_t value = given[next]; value <= given[next + 1]; ++value) values[count++] = value;
      }
    }
    while (next < sizeof...(numbers)) values[count++] = given[next++];
  }

  const char* name = "";
  size_t count = 0;
  uint64_t values[256] = {};
};

// One ASCENDC_TPL_ARGS_SEL. Its choices are numbered like the digits of a number.
struct Selection {
  constexpr size_t ChoiceCount() const {
    size_t choices = 1;
    for (const AllowedValues& parameter : parameters) choices *= parameter.count > 0 ? parameter.count : 1;
    return choices;
  }
  constexpr uint64_t ValueOf(const char* name, size_t choice) const {
    for (const AllowedValues& parameter : parameters) {
      if (parameter.count == 0) continue;
      if (__builtin_strcmp(parameter.name, name) == 0) return parameter.values[choice % parameter.count];
      choice /= parameter.count;
    }
    throw "an ASCENDC_TPL_ARGS_SEL lacks a parameter of ASCENDC_TPL_ARGS_DECL";
  }

  AllowedValues parameters[32];
};

template <class Parameters, class Choices, size_t kSelection, size_t kChoice, class Run, size_t... kPositions>
bool TryChoice(uint64_t key, const Run& run, std::index_sequence<kPositions...>) {
  constexpr const Selection& kFrom = Choices::kSelections[kSelection];
  constexpr uint64_t kValues[] = {kFrom.ValueOf(Parameters::kNames[kPositions], kChoice)...};
  if (key != PackedKey(0, kValues[kPositions]...)) return false;
  run(std::integral_constant<uint64_t, kValues[kPositions]>()...);
  return true;
}

template <class Parameters, class Choices, size_t kSelection, class Run, size_t... kChoices>
bool TrySelection(uint64_t key, const Run& run, std::index_sequence<kChoices...>) {
  constexpr auto kPositions = std::make_index_sequence<std::extent_v<decltype(Parameters::kNames)>>();
  return (TryChoice<Parameters, Choices, kSelection, kChoices>(key, run, kPositions) || ...);
}

// Calls `run` with an integral_constant for each argument that the key stands for. False if it stands for
// none.
template <class Parameters, class Choices, size_t kSelection = 0, class Run>
bool WithChosenArguments(uint64_t key, const Run& run) {
  if constexpr (kSelection == std::extent_v<decltype(Choices::kSelections)>) {
    return false;
  } else {
    return TrySelection<Parameters, Choices, kSelection>(
               key, run, std::make_index_sequence<Choices::kSelections[kSelection].ChoiceCount()>()) ||
           WithChosenArguments<Parameters, Choices, kSelection + 1>(key, run);
  }
}

}  // namespace foothill::ascendc
