# frozen_string_literal: true

require_relative "../errors"
require_relative "../toolchain/sources/git"
require_relative "project"

module Rubylab
  module CLI
    # The variants of `--against`. REF gives that commit and the working copy, A..B gives those commits, and NAME@A..B
    # those releases of a gem. A chain such as A..B..C has a variant for each.
    class Against
      # @rbs @text: String
      # @rbs @path: String
      # @rbs @shared: options
      # @rbs @repository: String?

      WORKING_COPY = "working copy"
      VERSION = /\d\w*(?:\.\w+)*/ #: Regexp
      RELEASES = /\A(\w[\w.-]*)@(#{VERSION}(?:\.\.#{VERSION})+)\z/ #: Regexp

      # `path` is the study's or script's file, and `shared` are options for all variants.
      #: (String, String, options, String?) -> void
      def initialize(text, path, shared, repository)
        @text = text
        @path = path
        @shared = shared
        @repository = repository
      end

      #: (Support::Progress) -> Array[[String, options]]
      def variants(progress)
        name, versions = @text.match(RELEASES)&.captures
        return releases(name, versions.split("..")) if name && versions

        option, folder = project
        return refs.map { |ref| commit(option, folder, ref) } if @text.include?("..")

        warn_of_other_commits(folder, progress)
        [commit(option, folder, @text), [WORKING_COPY, without_checkout.merge(option => folder)]]
      end

      private

      #: () -> options
      def without_checkout = @shared.merge(path: nil, git: nil, ref: nil)

      #: (String, Array[String]) -> Array[[String, options]]
      def releases(name, versions)
        versions.map { |version| [version, @shared.merge(gems: @shared[:gems].to_h.merge(name => version))] }
      end

      #: (Symbol, String, String) -> [String, options]
      def commit(option, folder, ref) = [ref, without_checkout.merge(option == :app ? :app : :git => folder, ref:)]

      #: () -> Array[String]
      def refs
        found = @text.split("..", -1)
        return found if found.none? { |ref| ref.empty? || ref.start_with?(".") } && found.uniq == found

        raise Error, "--against takes REF, or two different ones as A..B, not #{@text}"
      end

      # A study may say itself which folder it is about.
      #: () -> [Symbol, String]
      def project
        repository = @repository
        return Project.at(repository) if repository

        option = %i[path app].find { |key| @shared[key] }
        option ? [option, @shared[option].to_s] : Project.near(@path)
      end

      #: (String, Support::Progress) -> void
      def warn_of_other_commits(folder, progress)
        commit = Toolchain::Git.commit(@text, folder) if File.directory?(folder)
        count = commit && Toolchain::Git.ask(["rev-list", "--count", "HEAD..#{commit}"], chdir: folder).to_i
        return unless count&.positive?

        progress.warn("#{@text} has #{count} #{count == 1 ? "commit" : "commits"} that the working copy lacks, which " \
                      "will count in the verdict. To leave them out, use --against $(git merge-base HEAD #{@text})")
      end
    end
  end
end
