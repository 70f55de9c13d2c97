#include <zstd.h>

#include "support/auditing.hpp"

namespace test {
namespace {

std::string zstd_of(std::string_view plain) {
  std::string packed(ZSTD_compressBound(plain.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), plain.data(), plain.size(), 3));
  return packed;
}

std::string gzip_of(const sandbox& folder, std::string_view plain) {
  folder.write("plain", plain);
  shell(folder, "gzip -f plain");
  return folder.read("plain.gz");
}

}  // namespace

TEST_CASE("code is found among a program's data, in any form") {
  const sandbox files;
  const std::string ptx = image_bytes("nvrtc12.8.compute_75.ptx");
  const std::string text = ptx.substr(0, ptx.find('\0'));
  const std::string cubin = image_bytes("nvrtc12.8.sm_86.cubin");
  for (const std::string& held :
       {text + '\0', text + "called `Option::unwrap()` on {a} .version 1; }",
        gzip_of(files, text) + "x", zstd_of(text) + zstd_of("other data"),
        made_up_fatbin("compute_75", {12, 8})}) {
    const std::string file = library_holding(files, "lib.so", held);
    CHECK(targets_in(file) == "compute_75");
    CHECK(audited(file, "550", "86") == 222);
    CHECK(audited(file, "570", "86") == 0);
  }
  for (const std::string& held :
       {cubin + cubin.substr(0, 200), gzip_of(files, cubin), zstd_of(cubin)}) {
    const std::string file = library_holding(files, "lib.so", held, ".data");
    CHECK(targets_in(file) == "sm_86");
    CHECK(audited(file, "580", "86") == 0);
    CHECK(audited(file, "580", "90") == 209);
  }
  const std::string set = library_holding(
      files, "lib.so",
      cubin + image_bytes("nvrtc12.8.sm_90.cubin") + image_bytes("nvrtc11.8.compute_75.ptx"));
  for (const char* gpu : {"75", "86", "90", "120"}) CHECK(audited(set, "580", gpu) == 0);
  CHECK(audited(set, "520", "86") == 0);
  CHECK(audited(set, "580", "61") != 0);

  const std::string lookalikes =
      cat(".version %d.%d\n.target %s\n.entry k() {}", '\0', ".version 8.0\n.target sm_80\n", '\0',
          cc::format::fatbin_magic, "\x1F\x8B\x08", cubin.substr(0, 100));
  CHECK(targets_in(library_holding(files, "lib.so", lookalikes)).empty());
}

TEST_CASE("packages and compressed files are read as they are") {
  const sandbox files;
  const std::string cubin = image_bytes("nvrtc12.8.sm_86.cubin");
  library_holding(files, "lib/libkä.so", cubin);
  files.write("k.cubin.zst", zstd_of(cubin));
  files.write("k.cubin.gz", gzip_of(files, cubin));
  files.write("lib/notes.txt", "MZ starts a Windows program.");
  files.write("debian-binary", "2.0\n");
  files.write("lib/model.pt", "PK\3\4 is a zip archive too, and may be damaged");
  shell(files,
        "export LC_ALL=C.UTF-8; pack() { cmake -E tar cf \"$@\"; }; pack a.whl --format=zip lib; "
        "pack a.tar lib;"
        "pack pkg-a.tar.zst --zstd lib; pack a.conda --format=zip pkg-a.tar.zst;"
        "tar cJf data.tar.xz lib; ar rc a.deb debian-binary data.tar.xz; tar czf a.tgz a.whl;"
        "mkdir folder; cp a.conda folder; tar cPf escape.tar --transform 's|^|../|' lib");
  const scoped_environment scratch("TMPDIR", files / "lib");
  for (const char* name : {"k.cubin.zst", "k.cubin.gz", "a.whl", "a.tar", "a.conda", "a.deb",
                           "a.tgz", "folder", "escape.tar"}) {
    INFO(std::string(name));
    CHECK(audited(files / name, "580", "86") == 0);
    CHECK(audited(files / name, "580", "90") == 209);
  }
  check_contains(unwrapped(cudacompat_exits(0, {"inspect", files / "a.conda"}).output),
                 {"a.conda/pkg-a.tar.zst/lib/libkä.so"});

  shell(files,
        "cp a.whl 1.zip; for i in 1 2 3 4; do cmake -E tar cf $((i + 1)).zip --format=zip $i.zip; "
        "done");
  CHECK(audited(files / "4.zip", "580", "86") == 0);
  check_contains(audit_says(2, files / "5.zip", "580", "86"), {"only 4 deep"});
  const std::string whole = files.read("a.tgz");
  check_contains(
      audit_says(2, files.write("cut.tgz", whole.substr(0, whole.size() / 2)), "580", "86"),
      {"cut.tgz", "is damaged"});
  CHECK(cc::system::list_folder(utf8_path(files / "lib")).size() == 3);
}

TEST_CASE("of files that are alternatives, one is enough") {
  const sandbox files;
  for (const int sm : {61, 75, 86, 120}) {
    files.write(cat("render/kernel_sm_", sm, ".cubin.zst"),
                zstd_of(relabelled(false, sm, {12, 8})));
    files.write(cat("bare/blur.", sm, ".cubin"), relabelled(false, sm, {12, 8}));
  }
  check_contains(audit_says(0, files / "render", "580", "89"),
                 {"is enough: kernel_sm_86.cubin.zst"});
  CHECK(audited(files / "render", "580", "90") == 209);
  files.write("render/kernel_compute_75.ptx", relabelled(true, 75, {12, 8}));
  check_contains(audit_says(0, files / "render", "580", "90"),
                 {"runs (JIT)", "kernel_compute_75.ptx"});
  CHECK(audited(files / "bare", "580", "75") == 0);
  files.write("bare/sharpen.86.cubin", relabelled(false, 86, {12, 8}));
  CHECK(audited(files / "bare", "580", "75") == 209);

  const std::string old = made_up_fatbin("sm_60 sm_80", {11, 8});
  const std::string now = made_up_fatbin("sm_80 sm_120", {12, 8});
  for (const auto& [first, second] : {std::pair("a/libx_cuda118.so", "a/libx_cuda128.so"),
                                      {"b/cuda_v11/libx.so", "b/cuda_v12/libx.so"},
                                      {"c/libx_legacy.so", "c/libx_modern.so"}}) {
    library_holding(files, first, old);
    library_holding(files, second, now);
  }
  for (const char* folder : {"a", "b"}) {
    CHECK(audited(files / folder, "470", "61") == 0);
    CHECK(audited(files / folder, "580", "120") == 0);
    CHECK(audited(files / folder, "580", "90") == 209);
  }
  CHECK(audited(files / "c", "470", "61") == 209);
  CHECK(audited(files / "c", "470", "61", {"--alternatives", "libx_*.so"}) == 0);
  check_contains(unwrapped(cudacompat_exits(0, {"audit", files / "a"}).output),
                 {"libx_cuda118.so for sm_60 to sm_89; libx_cuda128.so for sm_120 to sm_121"});
}

TEST_CASE("alternatives nest, and neither packages nor members without kernels are any") {
  const sandbox files;
  for (const int sm : {75, 90}) {
    const std::string cubin = relabelled(false, sm, {12, 8});
    files.write(cat("twice/sm_", sm, "/k_sm", sm, ".cubin"), cubin);
    files.write(cat("nested/cuda12/k_sm", sm, ".cubin"), cubin);
    files.write(cat("nested/cuda13/k_sm", sm, ".cubin"), relabelled(false, sm, {13, 0}));
    shell(files,
          cat("mkdir -p dist; cmake -E tar cf dist/k+cu1", sm, ".whl --format=zip twice/sm_", sm));
  }
  CHECK(audited(files / "twice", "535", "90") == 0);
  CHECK(audited(files / "nested", "535", "90") == 0);
  CHECK(audited(files / "dist", "535", "90") == 209);
  files.write("user.c", "void cudaFree(void); void f(void) { cudaFree(); }");
  shell(files, "mkdir nested/cuda11; cc -shared -fPIC user.c -o nested/cuda11/libutil.so");
  CHECK(audited(files / "nested", "535", "61") == 209);
}

TEST_CASE("nothing in a folder is passed over in silence") {
  const sandbox files;
  const std::string too_new = relabelled(true, 75, {13, 0});
  for (const char* folder : {"long", "linked", "damaged"})
    files.write(cat(folder, "/old.ptx"), relabelled(true, 75, {11, 0}));
  files.write("long/licensed.ptx", cat("/*", std::string(9000, 'x'), "*/\n", too_new));
  CHECK(audited(files / "long", "535", "75") == 222);
  fs::create_symlink(files.write("outside.ptx", too_new), utf8_path(files / "linked/k.ptx"));
  CHECK(audited(files / "linked", "535", "75") == 222);
  check_contains(
      unwrapped(cudacompat_exits(1, {"widen", files / "linked", "-o", files / "linked"}).output),
      {"outside the folder"});
  CHECK(files.read("outside.ptx") == too_new);
  files.write("damaged/data.gz", gzip_of(files, too_new).substr(0, 20));
  check_contains(audit_says(3, files / "damaged", "535", "75"), {"data.gz", "damaged"});
  CHECK(audited(files / "damaged", "535", "75", {"--optional", "*.gz"}) == 0);
  check_contains(audit_says(1, files.write("k.ptx.gz", gzip_of(files, too_new)), "535", "75"),
                 {"before the code is compressed"});
}

TEST_CASE("many files with like findings fit one screen") {
  const sandbox files;
  for (int i = 0; i < 40; ++i) {
    files.write(cat("all/part", static_cast<char>('a' + i % 26), i / 26, ".fatbin"),
                made_up_fatbin("sm_80 compute_80", {12, i % 7}));
  }
  for (const std::vector<std::string>& question :
       {std::vector<std::string>{}, {"--min-driver", "470"}, {"--driver", "525", "--gpu", "90"}}) {
    std::vector<std::string> words = {"audit", files / "all"};
    words.insert(words.end(), question.begin(), question.end());
    const std::string brief = run(TEST_PROGRAM, words).output;
    check_fits_a_terminal(brief);
    check_contains(brief, {" more: "});
    words.emplace_back("--details");
    check_contains(run(TEST_PROGRAM, words).output, {"partn1.fatbin"});
  }
}

TEST_CASE("widen takes folders, wheels and strings, and says what stays too new") {
  const sandbox files;
  const std::string ptx = image_bytes("nvrtc13.0.compute_75.ptx");
  const std::string string =
      library_holding(files, "in/pkg/lib,\"a\".so",
                      ptx.substr(0, ptx.find('\0')) +
                          "// Not .version 7.0\n.file 1 \"a.version/k.cu\"\nnext string");
  files.write("in/pkg/k.ptx", ptx);
  files.write("in/pkg/__init__.py", "");
  files.write("in/pkg-1.dist-info/WHEEL", "Wheel-Version: 1.0\n");
  files.write("record.py", R"(
import base64, csv, hashlib, io, pathlib, sys, zipfile
def row(name, data):
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    return [name, "sha256=" + digest, str(len(data))]
record = "pkg-1.dist-info/RECORD"
with zipfile.ZipFile(sys.argv[1], sys.argv[2]) as wheel:
    if sys.argv[2] == "w":
        for file in sorted(each for each in pathlib.Path("in").rglob("*") if each.is_file()):
            wheel.write(file, file.relative_to("in"))
    rows = [row(name, wheel.read(name)) for name in wheel.namelist() if name != record]
    text = io.StringIO()
    csv.writer(text).writerows(rows + [[record, "", ""]])
    if sys.argv[2] == "w":
        wheel.writestr(record, text.getvalue())
    assert wheel.read(record).decode() == text.getvalue()
    assert not any(each.flag_bits & 8 for each in wheel.infolist()), "PyPI takes no data descriptor"
    print([(each.filename, each.external_attr >> 16 & 0o777, each.date_time[:5]) for each in wheel.infolist()])
)");
  const std::string members = shell(files, "ln -s k.ptx in/pkg/link; python3 record.py a.whl w");
  CHECK(audited(files / "a.whl", "470", "86") == 222);
  cudacompat_exits(0, {"widen", files / "a.whl", "-o", files / "a.whl"});
  CHECK(shell(files, "python3 record.py a.whl r") == members);
  CHECK(audited(files / "a.whl", "470", "86") == 0);

  cudacompat_exits(0, {"widen", files / "in", "-o", files / "out"});
  CHECK(audited(files / "out", "470", "86") == 0);
  CHECK(audited(files / "in", "470", "86") == 222);
  CHECK(fs::is_symlink(utf8_path(files / "out/pkg/link")));
  const std::string before = cc::system::read_file(utf8_path(string));
  const std::string after = files.read("out/pkg/lib,\"a\".so");
  CHECK(after.size() == before.size());
  check_contains(after, {".file 1 \"a.version/k.cu\"\n"});
  CHECK(after.find("next string") == before.find("next string"));
  for (const char* output : {"out", "in/inside"})
    check_contains(
        unwrapped(cudacompat_exits(2, {"widen", files / "in", "-o", files / output}).output),
        {"a new one outside"});

  library_holding(files, "in/stream.so", gzip_of(files, ptx));
  files.write("in/k.ptx.zst", zstd_of(ptx));
  check_contains(unwrapped(cudacompat_exits(1, {"widen", files / "in", "-o", files / "in"}).output),
                 {"Still too new for driver 470", "compressed stream, in stream.so",
                  "compressed file, in k.ptx.zst"});
  CHECK(audited(string, "470", "86") == 0);
  cudacompat_exits(0, {"widen", files / "in", "-o", files / "in", "--best-effort"});
  cudacompat_exits(2, {"widen", files / "in/k.ptx.zst", "-o", files / "k.ptx.zst"});
}

}  // namespace test
