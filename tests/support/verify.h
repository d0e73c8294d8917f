// What every described case is put through.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "support/registry.h"

namespace foothill::test {

// Runs `body` once with each instruction set that this machine has; just once on the CUDA device, or when
// FOOTHILL_ISA names one.
void ForEachInstructionSet(const std::function<void()>& body);

uint64_t WorkspaceSizeOf(const Case& call);

// Both phases on the null stream, with a workspace that is full of NaN and ends at a guard page.
void Execute(const Case& call);

// Values known from elsewhere; each pattern repeats to fill the output so named.
using KnownAnswers = std::map<std::string, Reals>;

// On every instruction set: the outputs are accurate, no other byte changes, and 1 and 3 threads give the
// same bits. The tensors are then put back as they were.
void Verify(Case& call, const KnownAnswers& known = {});

// Verifies `count` cases with random layouts and absences. `describe` draws the rest from the case it is
// given.
void VerifyRandomCases(int count, const std::function<void(Case&)>& describe, CaseOptions options = {});

// Phase one fails with the code and a message that contains the text, and writes nothing.
void ExpectRefused(Case& call, aclnnStatus code, const std::string& text);
// The same, with ACLNN_ERR_PARAM_INVALID, when a tensor is replaced. What the spec leaves out stays as it is.
void ExpectRefusedWith(Case& call, const std::string& name, TensorSpec spec, const std::string& text);

// The same for another value of an integer, or of an array of them.
void ExpectRefusedWithValues(Case& call, const std::string& name, const Dims& values,
                             const std::string& text);
// The launch is accepted, and then fails its stream with the text, having written nothing.
void ExpectStreamFailure(Case& call, const std::string& text);

// Spoils each argument in turn, in the ways that every operator must refuse by the argument's name: null if
// it is required, destroyed, and for a tensor a type that is no use, a wrong shape, or as an output
// overlapping itself. `any_shape` lists exceptions.
void ExpectSpoiledArgumentsRefused(Case& call, const std::vector<std::string>& any_shape = {});

// `status` is `code`, and the recent message contains the text.
testing::AssertionResult FailedWith(int status, int code, const std::string& text);

}  // namespace foothill::test
