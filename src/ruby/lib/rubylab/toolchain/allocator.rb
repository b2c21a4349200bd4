# frozen_string_literal: true

require "rbconfig"
require_relative "../errors"

module Rubylab
  module Toolchain
    # Finds the library to preload for `allocator:`, in the environment and then in the system.
    module Allocator
      SYSTEM = %w[malloc system].freeze #: Array[String]
      LIBRARIES = { "jemalloc" => "libjemalloc", "tcmalloc" => "libtcmalloc{_minimal,}",
                    "mimalloc" => "libmimalloc" }.freeze #: Hash[String, String]

      #: () -> bool
      def self.supported? = RUBY_PLATFORM.include?("linux")

      #: (String?) -> String?
      def self.library(name)
        return if name.nil? || SYSTEM.include?(name)

        stem = LIBRARIES.fetch(name) do
          raise Error, "unknown allocator #{name.inspect}; choose from malloc, #{LIBRARIES.keys.join(", ")}"
        end
        return unless supported?

        folders = [RbConfig::CONFIG["libdir"], "/usr/local/lib", *Dir.glob("/usr/lib/*-linux-gnu"), "/usr/lib64",
                   "/usr/lib"]
        found = folders.flat_map do |folder|
          Dir.glob("#{stem}.so{,.*}", base: folder).map { |file| File.join(folder, file) }
        end
        found.first or raise Error, "#{name} is not installed; `make setup` brings it, and so does a system package"
      end
    end
  end
end
