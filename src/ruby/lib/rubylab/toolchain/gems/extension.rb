# frozen_string_literal: true

require "fileutils"
require "set"
require_relative "../../errors"
require_relative "../../support/paths"
require_relative "../build_environment"
require_relative "../cache"
require_relative "../sources/file_kinds"
require_relative "../sources/tree"

module Rubylab
  module Toolchain
    # Compiles one extension of a gem in a checkout, or takes it from the cache.
    #
    # The build sees only the files and the variables that name it in the cache, so it cannot be stale. It is first
    # given the native sources and what its scripts name, so that a change to Ruby code compiles nothing. It gets more
    # only if it misses a file.
    class Extension
      # @rbs @gem: InstalledGem
      # @rbs @script: String
      # @rbs @root: String
      # @rbs @ruby: Ruby
      # @rbs @variant: Definition::Variant
      # @rbs @gem_env: env

      BUILD_FILE = %r{(\A|/)(Makefile[^/]*|CMakeLists\.txt|Cargo\.\w+|configure|depend|[^/]+\.(mk|in|cmake|a)|
                    rust-toolchain[^/]*|\.cargo/.*)\z}x #: Regexp
      # Those that can ask for a file or a variable by its name.
      SCRIPT = %r{\.(rb|rake|sh|mk|cmake|toml)\z|(\A|/)(build\.rs|Rakefile|Makefile[^/]*|CMakeLists\.txt|configure)\z} #: Regexp
      VERSION_FILE = %r{version[^/]*\z}i #: Regexp
      MISSING_FILE = /LoadError|No such file|No rule to make|ENOENT/ #: Regexp

      # `script` is relative to the gem's folder, and `root` is the top of the checkout.
      #: (InstalledGem, String, String, Ruby, Definition::Variant) -> void
      def initialize(gem, script, root, ruby, variant)
        @gem = gem
        @script = script
        @root = root
        @ruby = ruby
        @variant = variant
        @gem_env = {}
      end

      # Puts what the build made into the checkout, as `rake compile` would. `env` lets it find the gem's dependencies.
      # Returns the names of the files that went into each of those that it made.
      #: (env, Support::Progress) -> Hash[String, Array[String]]
      def install(env, progress)
        @gem_env = env
        choices = input_choices
        inputs = choices.find { |each| Cache.find("extensions", @gem.name, key(each)) } || build(choices, progress)
        made = File.join(Cache.find("extensions", @gem.name, key(inputs)).to_s, "made")
        FileUtils.cp_r("#{made}/.", @root, remove_destination: true)
        Tree.names(made).grep(/\.(so|bundle|jar|rb)\z/).to_h { |name| [name, inputs] }
      end

      private

      #: (String) -> String
      def relative(path) = File.expand_path(path, @gem.folder).delete_prefix(@root).delete_prefix("/")

      # Ever larger sets of files, up to the whole tree.
      #: () -> Array[Array[String]]
      def input_choices
        files = Tree.names(@root).select { |name| File.file?(File.join(@root, name)) }
        # The inputs stay in the cache, which is no place for keys.
        files.reject! { |name| name.match?(FileKinds::BUILD_PRODUCT) || FileKinds.private?(name) }
        native = files.select { |name| own?(name) || name.match?(FileKinds::NATIVE) || name.match?(BUILD_FILE) }
        others = other_extensions
        alone = native.reject { |name| name.start_with?(*others) }
        words = words_in(alone.select { |name| own?(name) })
        named = files.select { |name| words.include?(File.basename(name)) && !name.start_with?(*others) }
        [alone | named, native | named | files.grep(VERSION_FILE), files].uniq
      end

      # A script may do without a file or a variable that it asks for, so no failure would tell us of those.
      #: (Array[String]) -> Set[String]
      def words_in(names)
        names.grep(SCRIPT).flat_map { |name| File.binread(File.join(@root, name)).scan(/[\w.-]+/n) }.flatten.to_set
      end

      #: (Array[String]) -> BuildEnvironment
      def environment(inputs)
        words = words_in(inputs).flat_map { |word| word.split(/[.-]/) }.to_set
        BuildEnvironment.new(@ruby, @variant.env) { |name| words.include?(name) }
      end

      # The folders of the gem's other extensions. One that holds this extension's folder may hold its headers too.
      #: () -> Array[String]
      def other_extensions
        folders = (@gem.extensions - [@script]).map { |script| "#{File.dirname(relative(script))}/" }
        folders.reject { |folder| relative(@script).start_with?(folder) }
      end

      #: (String) -> bool
      def own?(name)
        return name == relative(@script) unless @script.include?("/")

        name.start_with?("#{File.dirname(relative(@script))}/")
      end

      #: (Array[String]) -> Array[String]
      def key(inputs)
        # The folders of its dependencies give their versions. A side's own folder has another name in each run.
        dependencies = @gem_env["RUBYLIB"].to_s.gsub(%r{/#{File.basename(Support::Paths.copies)}/\h{8}/}, "/")
        [Cache.digest(@root, inputs), relative(@script), library, *@ruby.identity, *@variant.build,
         *environment(inputs).key, dependencies]
      end

      #: () -> String
      def library = relative(@gem.load_path.fetch(0))

      # Returns the inputs that it took.
      #: (Array[Array[String]], Support::Progress) -> Array[String]
      def build(choices, progress)
        inputs = choices.fetch(0)
        Cache.fetch("extensions", @gem.name, key(inputs)) do |folder|
          progress.during("Building #{@script} of #{@gem.name}") { compile(inputs, folder) }
        end
        inputs
      rescue Error => e
        raise unless choices.size > 1 && e.message.match?(MISSING_FILE)

        build(choices.drop(1), progress)
      end

      # The sources stay in the cache, where a profile finds their lines.
      #: (Array[String], String) -> void
      def compile(inputs, folder)
        tree = File.join(folder, "tree")
        copy(inputs, @root, tree)
        job = { name: @gem.name, folder: File.join(tree, relative(".")), script: @script, options: @variant.build,
                library: File.join(tree, library), output: File.join(folder, "output") }
        FileUtils.mkdir_p(job[:library])
        @ruby.tool("#{@script} of #{@gem.name} will not compile", :compile, job,
                   env: @gem_env, inherited: environment(inputs).to_h, chdir: tree)
        made = Tree.names(tree).select { |name| File.file?(File.join(tree, name)) } - inputs
        FileUtils.mkdir_p(File.join(folder, "made"))
        copy(made.grep_v(%r{\.o\z|(\A|/)target/}), tree, File.join(folder, "made"))
      end

      #: (Array[String], String, String) -> void
      def copy(names, from, to)
        names.each do |name|
          FileUtils.mkdir_p(File.dirname(File.join(to, name)))
          FileUtils.cp(File.join(from, name), File.join(to, name))
        end
      end
    end
  end
end
