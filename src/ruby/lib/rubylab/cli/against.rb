# frozen_string_literal: true

require "pathname"
require_relative "../errors"
require_relative "../toolchain/sources/git"

module Rubylab
  module CLI
    # The two variants of `--against REF`: that commit and the working copy, of the gem or application at hand.
    class Against
      # @rbs @ref: String
      # @rbs @path: String
      # @rbs @shared: options

      WORKING_COPY = "working copy"
      APPLICATION_MARKS = "{config/application.rb,config.ru}"

      # `path` is the study's or script's file, and `shared` are options for both variants.
      #: (String, String, options) -> void
      def initialize(ref, path, shared)
        @ref = ref
        @path = path
        @shared = shared
      end

      #: (Support::Progress) -> Array[[String, options]]
      def variants(progress)
        option, folder = named_project || find_project
        warn_of_other_commits(folder, progress)
        neither = @shared.merge(path: nil, git: nil, ref: nil)
        before = neither.merge(option == :app ? :app : :git => folder, ref: @ref)
        [[@ref, before], [WORKING_COPY, neither.merge(option => folder)]]
      end

      private

      # A study may say itself which folder it is about.
      #: () -> [Symbol, String]?
      def named_project
        option = %i[path app].find { |key| @shared[key] }
        [option, @shared[option].to_s] if option
      end

      # The nearest gem or application above the file. A Gemfile alone does not end the search, since a gem's
      # benchmarks often have one of their own.
      #: () -> [Symbol, String]
      def find_project
        folders = folders_upward
        nearest = folders.find { |folder| has?(folder, "*.gemspec") || has?(folder, APPLICATION_MARKS) }
        nearest ||= folders.reverse.find { |folder| has?(folder, "{Gemfile,gems.rb}") } || folders.fetch(-1)
        application = has?(nearest, APPLICATION_MARKS) || has?(nearest, "{Gemfile,gems.rb}")
        gem = has?(nearest, "*.gemspec") || (!application && has?(nearest, "{*,*/*}/*.gemspec"))
        [gem ? :path : :app, Pathname.new(nearest).relative_path_from(File.realpath(Dir.pwd)).to_s]
      end

      # From the file's folder to the top of its repository. For a file from elsewhere, from the working folder.
      #: () -> Array[String]
      def folders_upward
        here = File.realpath(Dir.pwd)
        beside = File.dirname(File.realpath(@path))
        starts = "#{beside}/".start_with?("#{here}/") ? [beside, here] : [here, beside]
        starts.each do |start|
          root = Toolchain::Git.root_of(start)
          return (0..start.delete_prefix(root).count("/")).map { |levels| File.dirname(start, levels) } if root
        end
        raise Error, "--against needs a git repository, but neither #{@path} nor the working folder is in one"
      end

      #: (String, String) -> bool
      def has?(folder, pattern) = Dir.glob(pattern, base: folder).any?

      #: (String, Support::Progress) -> void
      def warn_of_other_commits(folder, progress)
        commit = Toolchain::Git.commit(@ref, folder) if File.directory?(folder)
        count = commit && Toolchain::Git.ask(["rev-list", "--count", "HEAD..#{commit}"], chdir: folder).to_i
        return unless count&.positive?

        progress.warn("#{@ref} has #{count} #{count == 1 ? "commit" : "commits"} that the working copy lacks, which " \
                      "will count in the verdict. To leave them out, use --against $(git merge-base HEAD #{@ref})")
      end
    end
  end
end
