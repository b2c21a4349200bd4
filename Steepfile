# frozen_string_literal: true

# Signatures are inline RBS, in the `#:` comment above each method. The forum is left out: Rails ships no RBS.
target :source do
  check "src/ruby/lib", "src/workloads/console", inline: true
  signature "src/ruby/sig"
  library "digest", "etc", "fileutils", "json", "net-http", "objspace", "open3", "optparse", "pathname",
          "ripper", "securerandom", "shellwords", "socket", "tempfile", "timeout", "tmpdir", "uri", "yaml", "zlib"
  # Otherwise an instance variable without a declaration would be `untyped` in silence.
  configure_code_diagnostics { |levels| levels[Steep::Diagnostic::Ruby::UnknownInstanceVariable] = :error }
end
