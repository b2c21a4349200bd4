# frozen_string_literal: true

require_relative "../errors"
require_relative "sources/git"
require_relative "project"

module Rubylab
  module Toolchain
    # The variants of `--against`. REF gives that commit and the working copy, and for a branch the commit is the one at
    # which the working copy left it. A..B gives those commits, and NAME@A..B those releases of a gem. A chain such as
    # A..B..C has a variant for each.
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

      #: () -> Array[[String, options]]
      def variants
        name, versions = @text.match(RELEASES)&.captures
        return releases(name, versions.split("..")) if name && versions

        option, folder = project
        return refs.map { |ref| commit(option, folder, ref) } if @text.include?("..")

        _, options = commit(option, folder, branch?(folder) ? "#{@text}...HEAD" : @text)
        [[@text, options], [WORKING_COPY, without_checkout.merge(option => folder)]]
      end

      private

      #: () -> options
      def without_checkout = @shared.merge(path: nil, git: nil, ref: nil)

      #: (String, Array[String]) -> Array[[String, options]]
      def releases(name, versions)
        shared = @shared.merge(share: @shared.fetch(:share, []))
        versions.map { |version| [version, shared.merge(gems: shared[:gems].to_h.merge(name => version))] }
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

      # As for git itself, a tag of the same name comes first.
      #: (String) -> bool
      def branch?(folder)
        return false if !File.directory?(folder) || @text == "HEAD"

        question = ["-c", "core.warnAmbiguousRefs=false", "rev-parse", "--verify", "--symbolic-full-name"]
        name = Git.ask([*question, "--end-of-options", @text], chdir: folder)
        name.to_s.start_with?("refs/heads/", "refs/remotes/")
      end
    end
  end
end
