#include "support/files.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <thread>

#include "attest/numeric/errors.hpp"
#include "support/cancellation.hpp"

namespace attest {
namespace {

[[noreturn]] void fail_to_write(const std::filesystem::path& path, int cause) {
  throw InputError(fmt::format("cannot write '{}': {}; check the folder and the disk",
                               path.string(), std::generic_category().message(cause)));
}

bool write_all(std::FILE* file, const std::string& bytes) {
  return std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size() && std::fflush(file) == 0;
}

constexpr int kMillisecondsBetweenLooks = 20;

/// A pipe can stall for ever, so it is opened without blocking, and waited for here.
void wait_until_ready(int descriptor, short event) {
  pollfd waited{descriptor, event, 0};
  do {
    mind_deadline();
  } while (poll(&waited, 1, kMillisecondsBetweenLooks) <= 0);
}

bool may_try_again() { return errno == EAGAIN || errno == EINTR; }

/// Null on failure. The stream only owns the descriptor.
OpenFile open_without_blocking(const std::filesystem::path& path, int access) {
  const int descriptor = open(path.c_str(), access | O_NONBLOCK | O_CLOEXEC);
  return OpenFile(descriptor < 0 ? nullptr : fdopen(descriptor, access == O_RDONLY ? "rb" : "wb"));
}

void write_to_device(const std::filesystem::path& path, std::string_view bytes) {
  OpenFile file;
  while (!(file = open_without_blocking(path, O_WRONLY))) {
    if (errno != ENXIO || !std::filesystem::is_fifo(path)) fail_to_write(path, errno);
    mind_deadline();  // the pipe has no reader yet
    poll(nullptr, 0, kMillisecondsBetweenLooks);
  }
  while (!bytes.empty()) {
    wait_until_ready(fileno(file.get()), POLLOUT);
    const ssize_t written = write(fileno(file.get()), bytes.data(), bytes.size());
    if (written < 0 && !may_try_again()) fail_to_write(path, errno);
    bytes.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
  }
}

/// For a Sentry. A program that is being ended may still write into a folder, so it tries twice.
constexpr const char* kRemoveCommand = R"(rm -rf -- "$1" || { sleep 5; rm -rf -- "$1"; })";

/// Not from mkdtemp, because the sentry must know the name before there is a folder.
std::filesystem::path unused_temporary_path() {
  std::error_code failed;
  const std::filesystem::path parent = std::filesystem::temp_directory_path(failed);
  if (failed) throw InputError("there is no folder for temporary files; set TMPDIR to one");
  std::random_device random;
  return parent / fmt::format("attest-{:08x}{:08x}{:08x}", random(), random(), random());
}

}  // namespace

std::string read_file(const std::filesystem::path& path, std::size_t most_mebibytes) {
  const OpenFile file = open_without_blocking(path, O_RDONLY);
  std::string bytes;
  std::string block(std::size_t{1} << 16U, '\0');
  while (file) {
    wait_until_ready(fileno(file.get()), POLLIN);
    const ssize_t count = read(fileno(file.get()), block.data(), block.size());
    if (count == 0) return bytes;
    if (count < 0 && !may_try_again()) break;
    bytes.append(block, 0, static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
    if (bytes.size() > most_mebibytes << 20U) {
      throw InputError(fmt::format("{} is past the limit of {} MiB; give a smaller file",
                                   path.string(), most_mebibytes));
    }
  }
  throw InputError(fmt::format("cannot read the file '{}'; check its name", path.string()));
}

void require_writable(const std::filesystem::path& path) {
  std::error_code unknown;
  if (std::filesystem::is_directory(path, unknown)) fail_to_write(path, EISDIR);
  if (access((path.parent_path() / ".").c_str(), W_OK) != 0) fail_to_write(path, errno);
}

void replace_file(const std::filesystem::path& path, const std::string& bytes) {
  namespace fs = std::filesystem;
  std::error_code unknown;
  const fs::file_status old = fs::status(path, unknown);
  if (fs::is_other(old)) return write_to_device(path, bytes);            // it cannot be replaced
  const fs::path target = fs::exists(old) ? fs::canonical(path) : path;  // a link stays a link
  const std::string beside = fmt::format("{}.{}.part", target.string(), getpid());
  const Sentry sentry(kRemoveCommand, {beside});
  const OpenFile file(std::fopen(beside.c_str(), "wb"));
  if (file && fs::exists(old)) fs::permissions(beside, old.permissions(), unknown);
  if (file && write_all(file.get(), bytes) && fsync(fileno(file.get())) == 0 &&
      std::rename(beside.c_str(), target.c_str()) == 0) {
    return;
  }
  const int cause = errno;
  std::remove(beside.c_str());
  fail_to_write(path, cause);
}

OpenFile scratch_file(const std::string& bytes) {
  OpenFile file(std::tmpfile());
  if (!file || !write_all(file.get(), bytes)) fail_to_write("a temporary file", errno);
  std::rewind(file.get());
  return file;
}

std::string read_back(std::FILE* file) {
  std::fseek(file, 0, SEEK_END);
  std::string bytes(static_cast<std::size_t>(std::ftell(file)), '\0');
  std::rewind(file);
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file));
  return bytes;
}

void make_folder(const std::filesystem::path& path) {
  std::error_code failed;
  std::filesystem::create_directories(path, failed);
  if (failed) fail_to_write(path, failed.value());
}

TemporaryFolder::TemporaryFolder()
    : path_(unused_temporary_path()), sentry_(kRemoveCommand, {path_.string()}) {
  if (mkdir(path_.c_str(), S_IRWXU) != 0) fail_to_write(path_, errno);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

FolderLock::FolderLock(const std::filesystem::path& folder,
                       const std::function<void()>& while_waiting)
    : folder_(std::fopen(folder.c_str(), "re")) {
  // A file system without locks only risks work done twice.
  while (folder_ && flock(fileno(folder_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    while_waiting();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

}  // namespace attest
