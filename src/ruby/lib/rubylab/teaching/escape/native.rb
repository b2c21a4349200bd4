# frozen_string_literal: true

require "fileutils"
require_relative "../../errors"
require_relative "../../support/paths"
require_relative "../../toolchain/cache"
require_relative "../../toolchain/ruby"
require_relative "../../toolchain/shell"

module Rubylab
  module Escape
    # The C stages. They are built into the cache on first use, so the gem installs without a compiler.
    module Native
      SOURCE = Support::Paths::ESCAPE_EXTENSION #: String

      #: () -> bool
      def self.available?
        @available = load_extension if @available.nil?
        @available == true
      end

      #: () -> bool
      def self.load_extension
        require File.join(build(Toolchain::Ruby.find(nil)), "rubylab_escape")
        true
      rescue Error => e
        warn "rubylab: the escaper's C stages are missing, so its Ruby models run, far slower. Install a C compiler " \
             "and make to time them. #{e.message}"
        false
      end

      #: (Toolchain::Ruby) -> String
      def self.build(ruby)
        files = Dir.glob("*.{c,h,rb}", base: SOURCE)
        content = Toolchain::Cache.digest(SOURCE, files)
        Toolchain::Cache.fetch("extensions", "escape", [content, *ruby.identity]) do |folder|
          FileUtils.mkdir_p(folder)
          FileUtils.cp(files.map { |file| File.join(SOURCE, file) }, folder)
          ruby.run("They will not configure", ["extconf.rb"], chdir: folder)
          Toolchain::Shell.run("They will not compile", ["make"], chdir: folder)
        end
      end
      private_class_method :load_extension, :build
    end
  end
end
