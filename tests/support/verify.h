// What every described case is put through.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "support/case.h"

namespace foothill::test {

constexpr std::initializer_list<aclDataType> kFloatTypes = {ACL_FLOAT, ACL_FLOAT16, ACL_BF16};

// Runs `body` once with each instruction set that this machine has; just once on the CUDA device, or when
// FOOTHILL_ISA names one.
void ForEachInstructionSet(const std::function<void()>& body);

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

// Spoils each argument in turn, in the ways that every operator must refuse: null if it is required,
// destroyed, and for a tensor a complex type, a wrong shape, or as an output overlapping itself. `any_shape`
// lists exceptions.
void ExpectSpoiledArgumentsRefused(Case& call, const std::vector<std::string>& any_shape = {});

// `status` is `code`, and the recent message contains the text.
testing::AssertionResult FailedWith(int status, int code, const std::string& text);

// Dimensions around the widths at which vectors, tiles and chunks end, with about `budget` elements at most.
Dims RandomShape(Case& call, int rank, int64_t budget = 6000);

}  // namespace foothill::test
