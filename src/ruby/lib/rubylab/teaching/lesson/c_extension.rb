# frozen_string_literal: true

require "fileutils"
require_relative "../../errors"
require_relative "../../support/paths"
require_relative "../../text"
require_relative "../../toolchain/cache"
require_relative "../../toolchain/shell"

module Rubylab
  module Lesson
    # A student's C, compiled for one Ruby. The cache keeps the extension and the compiler's words, also if it refused.
    class CExtension
      # @rbs @folder: String
      # @rbs @name: String

      SUPPORT = [Support::Paths::CELL_EXTENSION, Support::Paths::ESCAPE_EXTENSION].freeze #: Array[String]
      OWN_LINE = %r{\A(?:\./)?cell\.c:(\d+):(?:\d+:)? } #: Regexp
      # The binding declares each method before the student's code does, so a clash of names shows there.
      TAKEN_NAME = %r{^(?:\./)?binding\.h:\d+:\d+: error: [^'\n]*'(\w+)'} #: Regexp
      # Later ones mostly follow from the first.
      SHOWN_MESSAGES = 4

      # `header` is the C that goes before `source`.
      #: (String, String, Toolchain::Ruby, ?name: String) -> void
      def initialize(source, header, ruby, name: "cell")
        raise Error, "C extensions need CRuby, and this is #{ruby.name}" unless ruby.cruby?

        @name = name
        files = { **support_files, "cell.c" => source, "binding.h" => header }
        @folder = Toolchain::Cache.fetch("cells", name, [*files.values.map(&:b), *ruby.identity.map(&:b)]) do |folder|
          FileUtils.mkdir_p(folder)
          files.each { |file, text| File.binwrite(File.join(folder, file), text) }
          compile(ruby, folder)
        end
      end

      # The file to require, if it compiled.
      #: () -> String?
      def path = built_in(@folder)

      # The compiler's errors and warnings, each at the student's own line.
      #: () -> Array[String]
      def messages = messages_in(@folder).first(SHOWN_MESSAGES)

      private

      #: () -> Hash[String, String]
      def support_files
        paths = SUPPORT.flat_map { |folder| Dir.glob("*.h", base: folder).map { |file| File.join(folder, file) } }
        paths << File.join(Support::Paths::CELL_EXTENSION, "extconf.rb")
        paths.to_h { |path| [File.basename(path), File.binread(path)] }
      end

      # A failure that is not about the student's code, such as a missing compiler, raises and so is not cached.
      #: (Toolchain::Ruby, String) -> void
      def compile(ruby, folder)
        failure = "C in a cell needs make, a C compiler and the headers of #{ruby.name}"
        ruby.run(failure, ["extconf.rb", @name], chdir: folder)
        env = { "PATH" => Toolchain::Shell.path(ruby.bin), "LC_ALL" => "C" } #: env
        Toolchain::Shell.run(failure, ["sh", "-c", "make > log 2>&1 || true"], env:, chdir: folder)
        return if built_in(folder) || messages_in(folder).any?(/error: /)

        raise Error, "the C could not be built for #{ruby.name}:\n#{Toolchain::Shell.excerpt(log_in(folder))}"
      end

      #: (String) -> String?
      def built_in(folder) = Dir.glob("#{@name}.{so,bundle}", base: folder).map { |file| File.join(folder, file) }.first

      #: (String) -> String
      def log_in(folder) = Text.printable(File.binread(File.join(folder, "log")))

      # A message is a line at the margin, with the indented excerpt below it.
      #: (String) -> Array[String]
      def messages_in(folder)
        taken = log_in(folder)[TAKEN_NAME, 1]
        return ["error: C's library or Ruby already uses the name #{taken}. Give your function another."] if taken

        own = log_in(folder).lines.slice_before(/\A\S/).map(&:join).grep(OWN_LINE)
        errors, others = own.grep_v(/#{OWN_LINE}note: /o).partition { |message| message.include?("error: ") }
        (errors + others).map { |message| message.sub(OWN_LINE, 'Line \1 of your C: ').rstrip }
      end
    end
  end
end
