# frozen_string_literal: true

require "digest"
require "rbconfig"
require_relative "../support/paths"
require_relative "../toolchain/cache"
require_relative "../toolchain/sources/tree"

module Rubylab
  module Run
    # The user's files that a pilot used, and that no revision's digest covers. A run that goes on later must find
    # them unchanged. Installed gems and Rubies count by their versions instead.
    module Inputs
      INSTALLED = %r{/gems/[^/]+-\h[^/]*/|/extensions/[^/]+/\d|/specifications/|/lib/ruby/(\d|gems/|stdlib/|\w+_ruby/)|
                     \A/(run(?!/(media|user|shm)/)|etc|usr/(lib|lib64|share))/}x #: Regexp
      DIGEST_LENGTH = 16

      # `files` are those that the launch's processes read, and did not write.
      #: (Toolchain::Launch, Array[String]) -> Hash[String, String]
      def self.of(launch, files)
        side = launch.side
        in_copy, elsewhere = files.partition { |file| side.folders.any? { Toolchain::Tree.holds?(_1, file) } }
        digests(in_copy.filter_map { |file| side.original(file) } + elsewhere)
      end

      #: (Array[String]) -> Hash[String, String]
      def self.digests(files)
        own = files.uniq.select { |file| users?(file) && File.file?(file) && File.readable?(file) }
        own.sort.to_h { |file| [file, Digest::SHA256.file(file).hexdigest[0, DIGEST_LENGTH].to_s] }
      end

      #: (String) -> bool
      def self.users?(file)
        ours = [Toolchain::Cache.root, Support::Paths::GEM, RbConfig::CONFIG["libdir"].to_s]
        file.valid_encoding? && !file.match?(INSTALLED) &&
          ours.none? { |folder| Toolchain::Tree.holds?(Toolchain::Tree.resolve(folder), file) }
      end
      private_class_method :users?
    end
  end
end
