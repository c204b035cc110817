#pragma once

#include "attest/check/check.hpp"
#include "attest/constructions/construction.hpp"
#include "attest/io/model_file.hpp"
#include "attest/io/prove.hpp"
#include "attest/model/averaging.hpp"
#include "attest/model/evaluate.hpp"
#include "attest/model/merge.hpp"
#include "attest/model/model.hpp"
#include "attest/model/task.hpp"
#include "attest/numeric/errors.hpp"
#include "attest/precision/precision.hpp"
#include "attest/precision/tune.hpp"
