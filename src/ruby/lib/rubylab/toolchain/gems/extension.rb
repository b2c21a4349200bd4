# frozen_string_literal: true

require "fileutils"
require_relative "../../errors"
require_relative "../cache"
require_relative "../sources/file_kinds"

module Rubylab
  module Toolchain
    # Compiles one extension of a gem in a checkout, or takes it from the cache.
    #
    # The build sees only the files that name it in the cache, so it cannot be stale. It is first given the native
    # sources alone, so that a change to Ruby code compiles nothing, and gets more only if it misses a file.
    class Extension
      # @rbs @gem: InstalledGem
      # @rbs @script: String
      # @rbs @root: String
      # @rbs @ruby: Ruby
      # @rbs @options: Array[String]

      BUILD_FILE = %r{(\A|/)(Makefile[^/]*|CMakeLists\.txt|Cargo\.\w+|configure|depend|[^/]+\.(mk|in|cmake|a))\z} #: Regexp
      VERSION_FILE = %r{version[^/]*\z}i #: Regexp
      MISSING_FILE = /LoadError|No such file|No rule to make|ENOENT/ #: Regexp

      # `script` is relative to the gem's folder, and `root` is the top of the checkout.
      #: (InstalledGem, String, String, Ruby, Array[String]) -> void
      def initialize(gem, script, root, ruby, options)
        @gem = gem
        @script = script
        @root = root
        @ruby = ruby
        @options = options
      end

      # Puts what the build made into the checkout, as `rake compile` would. `env` lets it find the gem's dependencies.
      #: (env, Support::Progress) -> void
      def install(env, progress)
        choices = input_choices
        known = choices.lazy.filter_map { |inputs| Cache.find("extensions", @gem.name, key(inputs)) }.first
        FileUtils.cp_r("#{known || build(choices, env, progress)}/made/.", @root, remove_destination: true)
      end

      private

      #: (String) -> String
      def relative(path) = File.expand_path(path, @gem.folder).delete_prefix(@root).delete_prefix("/")

      # Ever larger sets of files, up to the whole tree.
      #: () -> Array[Array[String]]
      def input_choices
        files = Dir.glob("**/*", base: @root).select { |name| File.file?(File.join(@root, name)) }
        files -= files.grep(FileKinds::BUILD_PRODUCT)
        native = files.select { |name| own?(name) || name.match?(FileKinds::NATIVE) || name.match?(BUILD_FILE) }
        others = other_extensions
        alone = native.reject { |name| name.start_with?(*others) }
        [alone, native | files.grep(VERSION_FILE), files].uniq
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
      def key(inputs) = [Cache.digest(@root, inputs), relative(@script), library, *@ruby.identity, *@options]

      #: () -> String
      def library = relative(@gem.load_path.fetch(0))

      #: (Array[Array[String]], env, Support::Progress) -> String
      def build(choices, env, progress)
        inputs = choices.fetch(0)
        Cache.fetch("extensions", @gem.name, key(inputs)) do |folder|
          progress.say("Building #{@script} of #{@gem.name}")
          compile(inputs, folder, env)
        end
      rescue Error => e
        raise unless choices.size > 1 && e.message.match?(MISSING_FILE)

        build(choices.drop(1), env, progress)
      end

      # The sources stay in the cache, where a profile finds their lines.
      #: (Array[String], String, env) -> void
      def compile(inputs, folder, env)
        tree = File.join(folder, "tree")
        copy(inputs, @root, tree)
        job = { name: @gem.name, folder: File.join(tree, relative(".")), script: @script, options: @options,
                library: File.join(tree, library), output: File.join(folder, "output") }
        FileUtils.mkdir_p(job[:library])
        @ruby.tool("#{@script} of #{@gem.name} will not compile", :compile, job, env:, chdir: tree)
        made = Dir.glob("**/*", base: tree).select { |name| File.file?(File.join(tree, name)) } - inputs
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
