#pragma once

#include "kernel/fast_store.hpp"
#include "kernel/frame.hpp"

namespace attest {

/// Gives each row of a frame the id of its token's embedding.
class FastEmbedding {
 public:
  FastEmbedding(const StoredModel& model, const Frame& frame)
      : model_(&model),
        frame_(&frame),
        row_stride_(model.embedding().table.size() == 1 ? 0 : model.network->alphabet()),
        ids_(model.embedding().table.size() * model.network->alphabet(), kNoId),
        streams_(model.network->steps[0].width, frame.blank_row + 1) {
    if (frame.has_blank) streams_.ids[frame.blank_row] = intern(model.embed(kBlank, 0));
  }

  void embed(std::size_t row) {
    const Token token = frame_->tokens[row];
    Id& id = ids_[row * row_stride_ + token - 1];
    if (id == kNoId) id = intern(model_->embed(token, row + 1));
    streams_.ids[row] = id;
  }

  Streams& streams() { return streams_; }

 private:
  Id intern(const Values& exact) {
    return streams_.pool.intern(FastValues(exact.begin(), exact.end()).data());
  }

  const StoredModel* model_;
  const Frame* frame_;
  std::size_t row_stride_;
  std::vector<Id> ids_;
  Streams streams_;
};

}  // namespace attest
