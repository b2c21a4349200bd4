# frozen_string_literal: true

require "set"
require_relative "../notes/sides"
require_relative "../toolchain/cache"
require_relative "../toolchain/sources/repository"
require_relative "../toolchain/sources/tree"
require_relative "inputs"
require_relative "records/reach"

module Rubylab
  module Run
    # What a pilot that has just run did with files, by whatever route, and what a result is to say of that.
    class FileUse
      # @rbs @launch: Toolchain::Launch
      # @rbs @side: Toolchain::Side
      # @rbs @code: Set[String]
      # @rbs @read: Set[String]
      # @rbs @built_in: Set[String]

      attr_reader :footprint #: Toolchain::Footprint

      #: (Toolchain::Launch, Toolchain::Footprint) -> void
      def initialize(launch, footprint)
        @launch = launch
        @side = launch.side
        @footprint = footprint
        @code = footprint.code.to_set
        @read = footprint.read.to_set
        @built_in = built_in
      end

      #: (String) -> bool
      def loaded?(file) = @code.include?(file)

      # Those of the names whose file in this tree was used.
      #: (Toolchain::Furnishing, Array[String]) -> Array[String]
      def among(tree, names) = names.select { |name| way_of(tree.path(name)) }

      # The files of the working copy that a commit used, and did not make anew.
      #: (Toolchain::Furnishing) -> Array[String]
      def lent(tree) = among(tree, tree.checkout.lent - tree.common.keys).reject { made_here.include?(tree.path(_1)) }

      #: () -> Records::Reach
      def reach
        reached = @side.trees.flat_map do |tree|
          among(tree, @launch.changed_files).map { |name| [name, way_of(tree.path(name)).to_s] } #: Array[[String, String]]
        end
        inputs = Inputs.of(@launch, (@read + @built_in).to_a - footprint.written - made_here)
        Records::Reach.new(reached: reached.to_h, inputs:, writes: writes?, code: (@code + @built_in).to_a,
                           read: @read.to_a)
      end

      #: () -> Array[Notes::Note]
      def warnings
        files = @side.trees.flat_map { |tree| tree.laid_over | lent(tree) }
        notes = files.empty? ? [] : [Notes::Sides.laid_over(files:)] #: Array[Notes::Note]
        notes + @side.checkouts.filter_map { |checkout| branch_note(checkout) }
      end

      private

      #: (String) -> String?
      def way_of(file)
        return "loaded" if @code.include?(file)
        return "read" if @read.include?(file)

        "built in" if @built_in.include?(file)
      end

      # The files that went into a product which was used.
      #: () -> Set[String]
      def built_in
        @side.trees.zip(@side.products).flat_map do |tree, products|
          made = @launch.gems.compiled.select { |file, _| tree.name_of(file) }
          products&.sources&.each { |name, sources| made[tree.path(name)] ||= sources }
          used = made.keys.select { |file| @read.include?(file) }
          used.flat_map { |file| made.fetch(file) }.map { |name| tree.path(name) }
        end.to_set
      end

      #: () -> Array[String]
      def made_here = @side.products.flat_map(&:made) + @launch.gems.compiled.keys

      #: (Toolchain::Checkout) -> Notes::Note?
      def branch_note(checkout)
        commits = checkout.commits_behind
        branch = checkout.request.ref.to_s[Toolchain::Repository::FORK_POINT, 1].to_s
        Notes::Sides.branch_moved_on(branch:, commit: checkout.revision.commit.to_s, commits:) if commits.positive?
      end

      # Bundler takes locks in our cache, which are made for sharing.
      #: () -> bool
      def writes?
        cache = Toolchain::Tree.resolve(Toolchain::Cache.root)
        shared = footprint.written.select { Toolchain::Tree.holds?(cache, _1) && !_1.start_with?("#{cache}/copies/") }
        (footprint.written - shared).any? || @side.databases?
      end
    end
  end
end
