# frozen_string_literal: true

require "fileutils"
require "set"
require_relative "../shell"
require_relative "../sources/file_kinds"
require_relative "../sources/tree"
require_relative "access_times"

module Rubylab
  module Toolchain
    # The files that a build has left in the working copy. Each side makes its own, by its own Rakefile or Makefile.
    #
    # One that a commit cannot make is put back, so that code which would quietly do without it is seen to use it.
    class Products
      # @rbs @checkout: Checkout
      # @rbs @aside: String
      # @rbs @names: Array[String]

      MAKEFILES = %w[GNUmakefile makefile Makefile].freeze #: Array[String]
      RULES = %r{(\A|/)([Rr]akefile|(GNU)?[Mm]akefile)\z|\.(rake|mk)\z} #: Regexp
      # The suffix in a rule such as `%.bin: %.txt` or `rule ".bin" => ".txt"`.
      PATTERN_RULE = /^[^\s:]*%(\.\w+) *:|^\s*rule\b\W*?(\.\w+)/ #: Regexp

      # Those that are still the working copy's, in a commit's copy.
      attr_reader :borrowed #: Array[String]
      # The paths of those that this side has made anew.
      attr_reader :made #: Array[String]
      # The names of the files that went into each of the side's own. Where we did not see that, any may have.
      attr_reader :sources #: Hash[String, Array[String]]

      # The `common` names are the benchmark's.
      #: (Checkout, Array[String], Scratch) -> void
      def initialize(checkout, common, scratch)
        @checkout = checkout
        @aside = scratch.place("products")
        tree = checkout.working
        @names = tree ? (tree.products | made_by_rules(tree)) - checkout.own_files - common : []
        @names.select! { |name| File.file?(path(name)) && !File.symlink?(path(name)) }
        @borrowed = []
        @made = []
        @sources = {}
      end

      # The block gives the only variables that the tools see.
      #: (Ruby, Support::Progress) { () -> env } -> void
      def build(ruby, progress)
        return if @names.empty?

        @names.each_with_index { |name, index| File.rename(path(name), File.join(@aside, index.to_s)) }
        times = AccessTimes.new([@checkout.root])
        run_tools(ruby, yield, progress)
        read = times.usage.first.map { |file| file.delete_prefix("#{@checkout.root}/") }
        @names.each_with_index do |name, index|
          next put_back(name, File.join(@aside, index.to_s)) unless File.file?(path(name))

          made << path(name)
          sources[name] = read.empty? ? @checkout.own_files : read
        end
      end

      private

      #: (String) -> String
      def path(name) = File.join(@checkout.root, name)

      # Data does not show by itself that a build made it.
      #: (WorkingCopy) -> Array[String]
      def made_by_rules(tree)
        files = (@checkout.own_files | tree.code).grep(RULES)
        paths = files.flat_map { |name| [path(name), File.join(tree.root, name)] }.select { |file| File.file?(file) }
        rules = paths.map { |file| File.read(file, encoding: Encoding::UTF_8).scrub }.join("\n")
        words = rules.scan(/[\w.-]+\.\w+/).to_set
        suffixes = rules.scan(PATTERN_RULE).flatten.compact
        named = tree.local_files.select { |name| words.include?(File.basename(name)) || name.end_with?(*suffixes) }
        named.reject { |name| FileKinds.local?(name, path(name)) || name.end_with?(".log") }
      end

      #: (Ruby, env, Support::Progress) -> void
      def run_tools(ruby, env, progress)
        rakefile = @checkout.nearest("Rakefile")
        makefiles = @checkout.own_files.select { |name| MAKEFILES.include?(File.basename(name)) }
        return if missing.empty? || (rakefile.nil? && makefiles.empty?)

        progress.during("Making the ignored files of #{@checkout}, such as #{File.basename(missing.fetch(0))}") do
          rake(ruby, env, File.dirname(rakefile)) if rakefile
          makefiles.map { |name| File.dirname(path(name)) }.uniq.sort_by(&:size).each { |folder| make(env, folder) }
        end
      end

      # Object files are made on the way to the others.
      #: () -> Array[String]
      def missing = @names.grep_v(/\.o\z/).map { |name| path(name) }.reject { |file| File.file?(file) }

      #: (Ruby, env, String) -> void
      def rake(ruby, env, folder)
        ruby.tool("#{@checkout} cannot make its ignored files", :generate, missing, inherited: env, chdir: folder)
      end

      # make ends with status 2 if it has no rule for one of them.
      #: (env, String) -> void
      def make(env, folder)
        goals = missing.select { |file| Tree.holds?(folder, file) }.map { |file| file.delete_prefix("#{folder}/") }
        return if goals.empty? || !Shell.which("make")

        command = ["make", "--keep-going", "--", *goals]
        Shell.run("make failed", command, inherited: env, chdir: folder, statuses: [0, 2])
      end

      # Without execute permission, a borrowed program is noticed even where reads leave no trace.
      #: (String, String) -> void
      def put_back(name, kept)
        FileUtils.mkdir_p(File.dirname(path(name)))
        File.rename(kept, path(name))
        return sources[name] = @checkout.own_files unless @checkout.lent.include?(name)

        File.chmod(0o600, path(name))
        borrowed << name
      end
    end
  end
end
